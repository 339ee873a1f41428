package app

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/internal/memo"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
	"mcptrim/mcpprobe/family"
	"mcptrim/scopes"
)

// Status is what is known of a server's tools.
type Status string

// The statuses. A server is Waiting from when it is found until its probe has answered, and Undefined if no file
// defines it, so that there is nothing to probe.
const (
	Waiting    Status = "waiting"
	OK         Status = "ok"
	Failed     Status = "failed"
	Untrusted  Status = "untrusted"
	NeedsLogin Status = "needs-login"
	Undefined  Status = "undefined"
)

// MarshalText keeps to the four statuses that readers of the JSON know: a server that cannot be probed has failed.
func (s Status) MarshalText() ([]byte, error) {
	if s == Undefined {
		s = Failed
	}
	return []byte(s), nil
}

// Server is the entries of one name that start the same thing.
type Server struct {
	Name    string
	Entries []Entry
	Status  Status
	// Cause says why the status is not OK, or why an older catalog could not be refreshed. It holds no secret.
	Cause string
	// Catalog is nil while the server's weight is unknown. Its families are as the user has renamed and regrouped them.
	Catalog *mcpprobe.Catalog
	// Tools are the catalog's, or without one, bare names that rules or transcripts mention.
	Tools []mcpprobe.Tool
	// Families are sorted heaviest first.
	Families []Family

	key string
	// baseline is nil for a server that has not been seen before.
	baseline *baseline
	// placed are the tools whose family the repository's policy has changed.
	placed map[string]bool
	// target is that of an entry which may be started.
	target mcpprobe.Target
	// slimmed has the tools as the gate serves them at each level that was asked about.
	slimmed *memo.Map[scopes.State, []mcpprobe.Tool]
	// searched has each tool's words in lower case, once a search has asked.
	searched []string
}

// Entry is a server as one CLI defines it.
type Entry struct {
	CLI *CLI
	*config.Entry
}

// Family is tools that a person would switch together.
type Family struct {
	Name          string
	Tools         []int // indexes into the server's Tools, heaviest first
	Bytes, Tokens int
}

// In reports whether a CLI has the server.
func (s *Server) In(cli *CLI) bool {
	return slices.ContainsFunc(s.Entries, func(entry Entry) bool { return entry.CLI == cli })
}

// Remote reports whether the server is dialled rather than started.
func (s *Server) Remote() bool { return s.Entries[0].Declared.Remote() }

// Display returns the command line or the address as written, with its secrets hidden.
func (s *Server) Display() string { return s.Entries[0].Declared.Display() }

// Advice says what to do about a status other than OK.
func (s *Server) Advice() string {
	switch s.Status {
	case Untrusted:
		return "approve it with `mcptrim trust " + text.Shell(s.Name) + "`"
	case NeedsLogin:
		return "sign in with `mcptrim login " + text.Shell(s.Name) + "`"
	case Failed, Undefined:
		return "it can still be switched off, whole or by tool name"
	}
	return ""
}

// targetKey identifies what an entry starts.
func targetKey(entry *config.Entry) string {
	if entry.Target.Transport == "" {
		return entry.Fingerprint()
	}
	return entry.Target.Key()
}

// recall gives a server its status from what is known without a probe.
func (w *Workspace) recall(s *Server) {
	i := slices.IndexFunc(s.Entries, func(entry Entry) bool { return w.approvals.Allows(w.Place, entry.Entry) })
	switch {
	case i < 0:
		s.Status, s.Cause = Untrusted, "the repository defines it, so mcptrim does not start or contact it unasked"
	case s.Undefined():
		s.Status, s.Cause = Undefined, cmp.Or(s.Entries[i].Unreachable, "no file defines it, so mcptrim cannot list its tools")
	case s.Entries[i].Target.Transport == "":
		s.Status, s.Cause = Failed, cmp.Or(s.Entries[i].Unreachable, "its entry gives mcptrim nothing to start or dial")
	default:
		s.target = s.Entries[i].Target
		w.settle(s, w.app.known(s.key, s.target))
		return
	}
	w.arrange(s)
}

// settle takes in the answer of a server that may be probed.
func (w *Workspace) settle(s *Server, answer Answer) {
	s.Status, s.Cause, s.Catalog = Waiting, "", answer.catalog
	if answer.err != nil {
		s.Status, s.Cause = Failed, answer.err.Error()
		if errors.Is(answer.err, mcpprobe.ErrNeedsLogin) {
			s.Status = NeedsLogin
		}
		if unresolved := s.Entries[0].Unresolved; len(unresolved) > 0 {
			s.Cause = "no value for " + strings.Join(unresolved, ", ") + ": " + s.Cause
		}
	} else if s.Catalog != nil {
		s.Status = OK
	}
	w.arrange(s)
}

// arrange derives a server's tools and families from its catalog.
func (w *Workspace) arrange(s *Server) {
	if s.Catalog == nil {
		s.Tools = w.withRecorded(s.Name, w.mentioned(s.Name))
	} else {
		s.Catalog, s.placed = w.regrouped(s.Name, s.Catalog)
		s.Tools = s.Catalog.Tools
	}
	s.Families, s.slimmed, s.searched = familiesOf(s.Tools), &memo.Map[scopes.State, []mcpprobe.Tool]{}, nil
	for _, entry := range s.Entries {
		entry.CLI.forget(s)
	}
}

func familiesOf(tools []mcpprobe.Tool) []Family {
	var families []Family
	places := map[string]int{}
	for _, weight := range (&mcpprobe.Catalog{Tools: tools}).FamilyWeights() {
		places[weight.Name] = len(families)
		families = append(families, Family{Name: weight.Name, Bytes: weight.Bytes, Tokens: weight.Tokens, Tools: make([]int, 0, weight.Tools)})
	}
	for i := range tools {
		f := &families[places[tools[i].Family]]
		f.Tools = append(f.Tools, i)
	}
	for _, f := range families {
		slices.SortFunc(f.Tools, func(a, b int) int {
			return cmp.Or(tools[b].Tokens-tools[a].Tokens, strings.Compare(tools[a].Name, tools[b].Name))
		})
	}
	return families
}

// regrouped applies the repository's say on a server's families, and then the user's.
// It also returns the tools that the repository has placed.
func (w *Workspace) regrouped(name string, catalog *mcpprobe.Catalog) (*mcpprobe.Catalog, map[string]bool) {
	files, _ := w.policy.FilesAt(w.Place)
	placed := map[string]bool{}
	for _, file := range slices.Backward(files) {
		if grouping, ok := file.Families[name]; ok {
			changed := *catalog
			changed.Tools = slices.Clone(catalog.Tools)
			for i := range changed.Tools {
				changed.Tools[i].Family = grouping.Family(changed.Tools[i].Name, changed.Tools[i].Family)
				if file != w.policy.Personal && changed.Tools[i].Family != catalog.Tools[i].Family {
					placed[changed.Tools[i].Name] = true
				}
			}
			catalog = &changed
		}
	}
	return catalog, placed
}

// mentioned returns the tools of a server that rules name.
func (w *Workspace) mentioned(server string) []mcpprobe.Tool {
	var tools []mcpprobe.Tool
	seen := map[string]bool{"": true}
	for _, rule := range w.rules {
		if rule.Server != server || !w.reaches(&rule) {
			continue
		}
		for _, name := range append([]string{rule.Tool}, rule.Members...) {
			if !seen[name] {
				seen[name], tools = true, append(tools, mcpprobe.Tool{Name: name, Family: cmp.Or(rule.Family, family.Other)})
			}
		}
	}
	return tools
}
