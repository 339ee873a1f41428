package copilot

import (
	"fmt"
	"path/filepath"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// Edits stops servers in the settings and filters tools in the entry that defines them. Entries never merge, so an
// entry takes only a change that holds wherever it does.
func (v *view) Edits(want *config.Want) config.Edits {
	var edits config.Edits
	if want.Agent != "" {
		v.changeAgent(&edits, want)
		return edits
	}
	if want.Search && want.Scope == scopes.Global {
		edits.Add(v.settings.Set(edit.Key{"toolSearch"}, true))
	}
	for i := range want.Changes {
		change := &want.Changes[i]
		s := v.server(change.Entry)
		switch whyNot := v.unmarkable(want, s); {
		case change.Stop:
			v.stop(&edits, want, change)
		case len(change.Off)+len(change.Preload)+len(change.Defer) == 0 && !change.Only:
			edits.Refuse(s.Entry, "its lists cannot switch on in one place what is off more widely")
		case whyNot != "" && change.Only && len(change.Keep) == 0:
			// The whole server is off, and stop has said why it could not see to that.
		case whyNot != "":
			edits.Refuse(s.Entry, whyNot)
		case len(change.Preload)+len(change.Defer) > 0:
			s.changeLoading(&edits, change)
		default:
			s.filterTools(&edits, change)
		}
	}
	return edits
}

// unmarkable says why a server's own entry cannot take a want's marks, or "".
func (v *view) unmarkable(want *config.Want, s *server) string {
	switch s.Origin {
	case config.FromUser:
		if want.Scope != scopes.Global {
			return "it takes settings for tools only from their server's entry, which holds in every project"
		}
	case config.FromProject:
		if want.Scope == scopes.Global || !host.Within(want.Dir, s.folder) {
			return fmt.Sprintf("it takes settings for tools only from their server's entry, which holds in all of %s", v.files.Host.Tilde(s.folder))
		}
		if !want.Shared && v.files.Committed(v.at, s.At.File.Path) {
			return fmt.Sprintf("it takes settings for tools only from their server's entry, and the repository tracks %s; use --shared",
				filepath.Base(s.At.File.Path))
		}
	default:
		return "it takes settings for tools only from their server's entry, and no file of yours has one; the whole server can be switched off"
	}
	return ""
}

func (s *server) filterTools(edits *config.Edits, change *config.Change) {
	// Claude Code drops a remote server from .mcp.json if its entry has a list under tools.
	sharedRemote := !s.IsLocal() && filepath.Base(s.At.File.Path) == ".mcp.json"
	if change.Only && !sharedRemote {
		edits.Add(s.At.File.Set(s.allow.Key, append([]string{}, change.Keep...)))
		return
	}
	edits.Add(s.exclude.Add(change.Off...)...)
	if change.Only {
		edits.Refuse(s.Entry, "an allow list in .mcp.json would break this server for Claude Code, "+
			"so tools that it adds later are sent until the next apply")
	}
}

// stop lists a server in the settings, or where no settings file fits, disables its entry.
func (v *view) stop(edits *config.Edits, want *config.Want, change *config.Change) {
	s := v.server(change.Entry)
	list, whyNot := v.disabledFor(want, s)
	ownEntry := v.unmarkable(want, s) == ""
	// No agent gets past disabledMcpServers, but its own entry runs in place of one that is disabled or gated.
	if copies := v.agentCopies(s, change.ExceptFor); len(copies) > 0 && !want.Shared && (ownEntry || change.Gateable) {
		edits.Add(copies...)
		edits.Note(fmt.Sprintf("Copilot CLI gives %s to %s as a subagent, but not under --agent", s.Name, strings.Join(change.ExceptFor, ", ")))
		list, whyNot = nil, "its settings would keep the server from every agent"
	}
	switch {
	case list != nil:
		edits.Add(list.Add(s.Name)...)
	case ownEntry:
		edits.Add(s.At.File.Set(s.At.Key.Child("disabled"), true))
	default:
		edits.Refuse(s.Entry, whyNot)
	}
}

// disabledFor returns the list of stopped servers in a want's layer, or why there is none.
func (v *view) disabledFor(want *config.Want, s *server) (*config.List, string) {
	name := localSettings
	switch {
	case want.Scope == scopes.Global:
		return v.disabled[0], ""
	case want.Dir != v.at.Top():
		return nil, "it reads settings only at the top of a repository"
	case want.Shared:
		name = sharedSettings
	case !v.trusted && s.Origin != config.FromProject:
		return nil, "it skips the settings of a folder that you have not trusted in it"
	case v.files.Committed(v.at, projectSettings(want.Dir, name)):
		return nil, "the repository tracks .github/copilot/" + name + "; untrack it, or use --shared"
	}
	return v.files.Load(projectSettings(want.Dir, name)).List(scopes.Project, disabledKey), ""
}

// agentCopies returns the marks that give agents their own copy of a user's entry. A copy holds the entry's secrets,
// so it goes only into the user's own agents, outside any repository.
func (v *view) agentCopies(s *server, names []string) []config.Mark {
	if len(names) == 0 || s.Origin != config.FromUser {
		return nil
	}
	// An agent fails to load unless its entry has these keys.
	var missing []edit.Field
	if !s.allow.Exists() {
		missing = append(missing, edit.Field{Name: "tools", Value: edit.Of([]string{"*"})})
	}
	if s.IsLocal() && !s.At.Node.Get("args").Exists() {
		missing = append(missing, edit.Field{Name: "args", Value: edit.Of([]string{})})
	}
	doc, err := edit.Parse(edit.JSON, []byte(s.At.Node.Value().JSON))
	if err == nil {
		doc, err = doc.Set(nil, missing...)
	}
	if err != nil {
		return nil
	}
	var marks []config.Mark
	for _, name := range names {
		if a := v.agents[name]; a != nil && !a.InProject && a.foreign == "" && a.file.Unversioned() {
			marks = append(marks, a.file.Copy(edit.Key{"mcp-servers", s.Name}, doc.Root()))
		}
	}
	return marks
}
