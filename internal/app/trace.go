package app

import (
	"context"

	"mcptrim/internal/trace"
)

// Trace shows what filled a conversation. An empty id, like Latest, is the newest in this project.
func (a *App) Trace(ctx context.Context, cli, id string) (*trace.Trace, error) {
	c, err := a.conversation(ctx, cli, id)
	if err != nil {
		return nil, err
	}
	return trace.Build(c, nil), nil
}
