package app

import (
	"context"
	"path/filepath"

	"mcptrim/internal/host"
	"mcptrim/internal/trace"
	"mcptrim/internal/usage"
)

// Trace shows what filled a conversation. An empty id, like Latest, is the newest in this project.
func (a *App) Trace(ctx context.Context, cli, id string) (*trace.Trace, error) {
	c, err := a.conversation(ctx, cli, id)
	if err != nil {
		return nil, err
	}
	return trace.Build(c, a.definitionTokens(c)), nil
}

// definitionTokens says what each server adds to a request today, where the conversation was held.
func (a *App) definitionTokens(c *usage.Conversation) map[string]int {
	dir := c.Logs[0].Folder()
	if !filepath.IsAbs(dir) {
		return nil
	}
	// Without them a trace only shows the fixed part of a request undivided.
	w, err := a.loadIn(host.RealPath(dir))
	if err != nil {
		return nil
	}
	tokens := map[string]int{}
	for i, state := range w.Sheet(w.findCLI(c.CLI), "", nil).Servers {
		tokens[w.Servers[i].Name] += state.EveryRequest.Tokens
	}
	return tokens
}
