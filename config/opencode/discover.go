package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

func (v *view) discover() *config.Setup {
	setup := &config.Setup{InUse: v.files.Exists(v.userDir()), Agents: v.agents(), Instructions: v.instructions}
	var names []string
	parts := map[string][]part{}
	for _, l := range v.layers {
		setup.InUse = setup.InUse || l.file.Exists()
		if l.agent != "" {
			setup.Skipped(l.file)
			continue
		}
		setup.Check(l.file, config.Lenient)
		if at := l.file.At("permissions"); at.Node.Exists() {
			setup.Warn(at, `"permissions" stops OpenCode from starting; it reads "permission"`)
		}
		for _, p := range l.parts(setup) {
			name := p.at.Name()
			if !p.defines() && !p.switches().Node.Exists() {
				setup.Warn(p.at, `server %q needs "type" with a "command" list or a "url", or else "enabled"`, name)
			} else if p.defines() {
				if parts[name] == nil {
					names = append(names, name)
				}
				parts[name] = append(parts[name], p)
			}
		}
	}
	for _, name := range names {
		setup.Servers = append(setup.Servers, v.entry(name, parts[name]))
	}
	return setup
}

// part is one file's share of a server: a definition, or a stub that only switches it.
type part struct {
	layer *layer
	at    config.Ref
}

// nested reports whether the file keeps servers under mcp.servers, as version 2 of the config does.
func (l *layer) nested() bool {
	servers := l.file.Get("mcp", "servers")
	return servers.Kind() == edit.Object && servers.Get("type").Kind() != edit.String && servers.Get("enabled").Kind() != edit.Bool
}

// part returns where the file has a server, or else where it would go. mcp.NAME hides mcp.servers.NAME.
func (l *layer) part(name string) part {
	flat := l.file.At("mcp", name)
	if nested := l.file.At("mcp", "servers", name); l.nested() && (name == "servers" || nested.Node.Exists() && !flat.Node.Exists()) {
		return part{l, nested}
	}
	return part{l, flat}
}

func (l *layer) parts(setup *config.Setup) []part {
	var parts []part
	for _, at := range setup.Members(l.file.At("mcp")) {
		p := part{l, at}
		switch {
		case at.Name() == "servers" && l.nested():
			for _, inner := range setup.Members(at) {
				if p := l.part(inner.Name()); p.at.Node == inner.Node {
					parts = append(parts, p)
				}
			}
		case at.Name() != "timeout" || p.defines():
			parts = append(parts, p)
		}
	}
	return parts
}

func (p part) defines() bool {
	switch node := p.at.Node; node.Get("type").Str() {
	case "local":
		return len(node.Get("command").Items()) > 0
	case "remote":
		return node.Get("url").Kind() == edit.String
	}
	return false
}

// newStyle reports whether the entry is one of version 2, which has "disabled" and is on unless that says otherwise.
func (p part) newStyle() bool {
	node := p.at.Node
	return p.defines() && !node.Get("enabled").Exists() && (len(p.at.Key) > 2 || node.Get("disabled").Exists() ||
		node.Get("codemode").Exists() || node.Get("timeout").Kind() == edit.Object)
}

// switches returns the key that switches the server in this file.
func (p part) switches() config.Ref {
	if p.newStyle() {
		return p.at.Child("disabled")
	}
	return p.at.Child("enabled")
}

func (p part) mark(on bool) config.Mark {
	return p.layer.file.Set(p.switches().Key, on != p.newStyle())
}

// switcher returns the strongest part that says whether a server starts.
func (v *view) switcher(name string) (part, bool) {
	for _, l := range slices.Backward(v.layers) {
		if l.agent != "" || l.file.Doc == nil {
			continue
		}
		if p := l.part(name); p.newStyle() || p.switches().Node.Kind() == edit.Bool {
			return p, true
		}
	}
	return part{}, false
}

func (p part) off() bool {
	if p.newStyle() {
		return p.switches().Node.IsTrue()
	}
	return p.switches().Node.IsFalse()
}

// instructions lists one global file, the files of the first name that the project has, and those that the config names.
func (v *view) instructions() []string {
	h := v.files.Host
	global, names := []string{filepath.Join(v.userDir(), "AGENTS.md")}, []string{"AGENTS.md", "CONTEXT.md"}
	if !v.flag("OPENCODE_DISABLE_CLAUDE_CODE") && !v.flag("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT") {
		global, names = append(global, filepath.Join(h.Home, ".claude", "CLAUDE.md")), slices.Insert(names, 1, "CLAUDE.md")
	}
	found := v.files.Existing(global...)
	found = found[:min(len(found), 1)]
	for _, name := range names {
		if matches := v.globUpward(name); len(matches) > 0 {
			found = append(found, matches...)
			break
		}
	}
	for _, l := range v.layers {
		for _, pattern := range l.file.Get("instructions").Strings() {
			if strings.HasPrefix(pattern, "~/") {
				pattern = h.Abs(pattern)
			}
			for _, path := range v.globUpward(pattern) {
				if !slices.Contains(found, path) {
					found = append(found, path)
				}
			}
		}
	}
	return found
}

func (v *view) globUpward(pattern string) []string {
	var found []string
	for _, dir := range config.Upward(v.at.Dir, v.at.Checkout) {
		path := config.Join(dir, pattern)
		if !strings.ContainsAny(pattern, "*?[") {
			found = append(found, v.files.Existing(path)...)
		} else {
			found = append(found, v.files.Glob(path)...)
		}
	}
	return found
}
