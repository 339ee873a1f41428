package app

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcptrim/config"
	"mcptrim/internal/approval"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

// Consent is what the user is asked to approve, or to stop approving. Grant can run on any goroutine.
type Consent struct {
	Items []ConsentItem `json:"servers"`

	app     *App
	place   config.Place
	entries []*config.Entry
	approve bool
}

// ConsentItem is one definition of a server by the repository.
type ConsentItem struct {
	Server string `json:"server"`
	// Starts is the command line or the address, with its secrets hidden.
	Starts string `json:"starts"`
	Remote bool   `json:"remote"`
	File   string `json:"file"`
	// Variables are those whose values the repository supplies, and Headers those that a remote server is sent.
	Variables []string `json:"variables,omitempty"`
	Headers   []string `json:"headers,omitempty"`
	// Reads are the user's own variables and files that the entry passes on.
	Reads []string `json:"reads,omitempty"`
}

// Consent lists the repository's entries that await approval, or with approve false, those that have it.
// With no names it covers every server.
func (w *Workspace) Consent(names []string, approve bool) (*Consent, error) {
	if err := w.checkServers(names); err != nil {
		return nil, err
	}
	consent := &Consent{Items: []ConsentItem{}, app: w.app, place: w.Place, approve: approve}
	seen := map[string]bool{}
	for _, server := range w.Servers {
		for _, entry := range server.Entries {
			if len(names) > 0 && !slices.Contains(names, server.Name) || !entry.Repository || w.approvals.Allows(w.Place, entry.Entry) == approve {
				continue
			}
			consent.entries = append(consent.entries, entry.Entry)
			item := ConsentItem{
				Server: server.Name, Starts: entry.Declared.Display(), Remote: entry.Declared.Remote(),
				File: entry.At.Cite(w.app.Host), Reads: placeholders(entry.Declared),
				Variables: slices.Sorted(maps.Keys(entry.Borrowed)), Headers: slices.Sorted(maps.Keys(entry.Declared.Headers)),
			}
			if id := fmt.Sprint(item); !seen[id] {
				seen[id], consent.Items = true, append(consent.Items, item)
			}
		}
	}
	return consent, nil
}

// Grant records the consent for exactly the entries that were shown, whatever the files have come to say since.
func (c *Consent) Grant(ctx context.Context) error {
	unlock, err := c.app.store().Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	approvals, err := approval.Load(c.app.Host)
	if err != nil {
		return err
	}
	for _, entry := range c.entries {
		approvals.Set(c.place, entry, c.approve)
	}
	return approvals.Save(c.app.Host)
}

// Lines says what approving the item allows, in lines that are fit for a terminal.
func (item ConsentItem) Lines() []string {
	lines := []string{"starts " + item.Starts}
	if item.Remote {
		lines[0] = "contacts " + item.Starts
	}
	if len(item.Headers) > 0 {
		lines = append(lines, text.Line("with the headers "+strings.Join(item.Headers, ", ")))
	}
	if len(item.Reads) > 0 {
		lines = append(lines, text.Line("passing on your "+strings.Join(item.Reads, ", ")))
	}
	if len(item.Variables) > 0 {
		lines = append(lines, text.Line("with the repository's values for "+strings.Join(item.Variables, ", ")))
	}
	return lines
}

var placeholderName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\$\{?|\{env:)([A-Za-z_]\w*)|\{(file:[^}]*)\}`) })

// placeholders lists the variables and files whose values an entry asks for.
func placeholders(target mcpprobe.Target) []string {
	var names []string
	config.Expand(target, func(value string) string {
		for _, match := range placeholderName().FindAllStringSubmatch(value, -1) {
			// What follows a $ in a literal password is no variable, and may be a secret.
			if name := match[1] + match[2]; strings.Contains(match[0], "{") || name == strings.ToUpper(name) {
				names = append(names, name)
			}
		}
		return value
	})
	return distinct(names)
}
