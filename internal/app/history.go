package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/config/policy"
	"mcptrim/internal/host"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
)

// DefaultDays is how far back history is read. Claude Code and Gemini CLI delete older transcripts by default.
const DefaultDays = 30

// Latest names the newest conversation in this project.
const Latest = "latest"

// Period narrows the conversations that count. The zero value takes them all.
type Period struct {
	Days    int
	CLI     string
	Project string // any folder of it
	// here is set when Project is the launch folder.
	here bool
}

func (p Period) String() string {
	words := "in the last " + text.Plural(p.Days, "day")
	if p.Days == 0 {
		words = "on record"
	}
	if p.here {
		words += " in this project"
	} else if p.Project != "" {
		words += " in the project that holds " + text.Line(text.Shell(p.Project))
	}
	return words
}

// Here is the period that speaks for the launch folder's project.
func (a *App) Here() Period { return Period{Days: DefaultDays, Project: a.Host.Dir, here: true} }

// Usage is what was called in a period.
type Usage struct {
	*usage.Report
	// DamagedRecords and IgnoredRecords count the lines that were cut off or not JSON, and those of other types.
	DamagedRecords int      `json:"damagedRecords"`
	IgnoredRecords int      `json:"ignoredRecords"`
	Problems       []string `json:"problems,omitempty"`
}

// Usage adds up calls and requests. Like all use cases on history it starts no server and shares no state, so it may
// run beside any other.
func (a *App) Usage(ctx context.Context, period Period) (*Usage, error) {
	conversations, problems, err := a.history(ctx, period)
	if err != nil {
		return nil, err
	}
	u := &Usage{Report: usage.Sum(conversations), Problems: problems}
	for _, c := range conversations {
		for _, log := range c.Logs {
			u.DamagedRecords += log.Damaged
			u.IgnoredRecords += log.Ignored
		}
	}
	return u, nil
}

// Conversations lists a period's conversations, newest first.
func (a *App) Conversations(ctx context.Context, period Period) ([]*usage.Conversation, error) {
	conversations, _, err := a.history(ctx, period)
	return append([]*usage.Conversation{}, conversations...), err
}

func (a *App) history(ctx context.Context, period Period) (conversations []*usage.Conversation, problems []string, err error) {
	const mostDays = 100 * 366
	if period.Days < 0 || period.Days > mostDays {
		return nil, nil, &UsageError{Message: fmt.Sprintf("--days takes a number from 1 to %d, or 0 for all", mostDays)}
	}
	if period.CLI != "" {
		if _, err := a.adapterNamed(period.CLI); err != nil {
			return nil, nil, err
		}
	}
	var clis []usage.CLI
	for _, adapter := range a.Adapters {
		if name := adapter.Traits().Name; period.CLI == "" || period.CLI == name {
			clis = append(clis, usage.CLI{Name: name, Reader: adapter})
		}
	}
	history, err := usage.Scan(ctx, a.Host, clis)
	if err != nil {
		return nil, nil, err
	}
	var since time.Time
	if period.Days > 0 {
		since = a.Host.Now().AddDate(0, 0, -period.Days)
	}
	conversations = history.Conversations(since, a.locator())
	if period.Project != "" {
		conversations = usage.InProject(conversations, config.Locate(host.RealPath(a.Host.Abs(period.Project))).Project)
	}
	return conversations, history.Problems, nil
}

// locator finds the project of a log, and the servers that its CLI has there, with their cached catalogs.
func (a *App) locator() func(*usage.Log) usage.Place {
	files := config.NewFiles(a.Host)
	places := map[[2]string]usage.Place{}
	// With a policy that cannot be read, the families are the automatic ones.
	groupings, _ := policy.Load(files, policy.PersonalPath(a.Host))
	return func(log *usage.Log) usage.Place {
		key := [2]string{log.CLI, log.Folder()}
		if place, ok := places[key]; ok {
			return place
		}
		// A transcript may come from another system, or name no folder. The user's own servers still apply.
		at, project := config.Place{Dir: a.Host.Home, Project: a.Host.Home}, log.Folder()
		if filepath.IsAbs(project) {
			at = config.Locate(files.Real(filepath.Clean(project)))
			project = at.Project
		}
		adapter, _ := a.adapterNamed(log.CLI)
		var known []usage.Known
		for _, entry := range adapter.Read(files, at).Setup().Servers {
			server := usage.Known{Name: entry.Name, Undefined: entry.Origin == config.FromAccount}
			if server.Catalog = a.known(targetKey(entry), entry.Target).catalog; server.Catalog != nil && groupings != nil {
				server.Catalog, _ = (&Workspace{Place: at, policy: groupings}).regrouped(entry.Name, server.Catalog)
			}
			known = append(known, server)
		}
		places[key] = usage.Place{Project: project, Names: usage.NewNames(adapter, known)}
		return places[key]
	}
}

// conversation finds one by its id, the start of that, or its transcript's path.
func (a *App) conversation(ctx context.Context, cli, id string) (*usage.Conversation, error) {
	if id == "" || id == Latest {
		here, _, err := a.history(ctx, Period{CLI: cli, Project: a.Host.Dir})
		if len(here) == 0 {
			return nil, cmp.Or(err, errors.New("no conversation was recorded in this project; `mcptrim trace --list` shows those of others"))
		}
		return here[0], nil
	}
	all, _, err := a.history(ctx, Period{CLI: cli})
	if err != nil {
		return nil, err
	}
	path := host.RealPath(a.Host.Abs(id))
	var matches []*usage.Conversation
	var ids []string
	for _, c := range all {
		if c.ID == id {
			return c, nil
		}
		if strings.HasPrefix(c.ID, id) || slices.ContainsFunc(c.Logs, func(log *usage.Log) bool { return log.Source.Path == path }) {
			matches, ids = append(matches, c), append(ids, c.ID)
		}
	}
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("no conversation matches %q; `mcptrim trace --list` shows them", id)
	case 1:
		return matches[0], nil
	}
	return nil, &UsageError{Message: fmt.Sprintf("%q matches %s; give more of the id", id, text.Some(ids, 3))}
}
