package layered

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Definition is one object that defines a server or adds to one.
type Definition struct {
	At        config.Ref
	Origin    config.Origin
	Scope     scopes.Scope
	Extension *Extension
	Agent     *Agent
	// Verbatim is set when the CLI expands no variables in it.
	Verbatim bool
	// SnakeCase is set when its keys are written as in http_url.
	SnakeCase bool
}

func (d Definition) key(camel, snake string) string {
	if d.SnakeCase {
		return snake
	}
	return camel
}

// Servers lists the definitions in the layer.
func (s *Settings) Servers(layer Layer) []Definition {
	var definitions []Definition
	for _, at := range s.setup.Members(layer.File.At("mcpServers")) {
		definitions = append(definitions, Definition{At: at, Origin: layer.Origin, Scope: layer.Scope})
	}
	return definitions
}

// Launcher is what a CLI does in its own way when it starts a server.
type Launcher struct {
	// PlainURL is the transport of a url without a type.
	PlainURL mcpprobe.Transport
	// ExtendsExtensions is set when an entry in the settings merges into an extension's, and does not replace it.
	ExtendsExtensions bool
	// Finish completes a target whose placeholders are filled in.
	Finish func(*mcpprobe.Target)
}

// Define adds a server to the setup for each name among the definitions, which are weakest first.
func (s *Settings) Define(launcher Launcher, definitions []Definition) {
	var names []string
	byName := map[string][]Definition{}
	for _, definition := range definitions {
		name := definition.At.Name()
		if definition.At.Node.Kind() != edit.Object {
			s.setup.Warn(definition.At, "server %q is not an object; give it a command or a url", name)
			continue
		}
		if byName[name] == nil {
			names = append(names, name)
		}
		byName[name] = append(byName[name], definition)
	}
	for _, name := range names {
		all := byName[name]
		parts := all[len(all)-1:]
		settings := slices.IndexFunc(all, func(d Definition) bool { return d.Extension == nil })
		if launcher.ExtendsExtensions && settings > 0 {
			parts = []Definition{all[settings-1], parts[0]}
		}
		entry := s.entry(launcher, parts)
		if entry == nil {
			// Filters alone are at home here while the extension that they are for is disabled.
			if at := parts[0].At; len(all) > 1 || len(s.filtersOf(parts)) == 0 {
				s.setup.Warn(at, "server %q has no command or url, so %s does not start it; add one or remove the entry", name, s.Title)
			}
			continue
		}
		for _, definition := range all {
			if !slices.ContainsFunc(parts, func(part Definition) bool { return part.At.Node == definition.At.Node }) {
				entry.Shadows = append(entry.Shadows, definition.At)
			}
		}
		s.filters[serverKey{entry.Agent, name}] = s.filtersOf(parts)
		s.setup.Servers = append(s.setup.Servers, entry)
	}
}

// entry merges definitions, weakest first. It returns nil if they leave nothing to start.
func (s *Settings) entry(launcher Launcher, parts []Definition) *config.Entry {
	entry := &config.Entry{Name: parts[0].At.Name()}
	for _, part := range parts {
		own := &config.Entry{Declared: declared(part, launcher.PlainURL)}
		if part.Origin == config.FromUser {
			own.Ungate()
		}
		if own.Declared.Transport != "" {
			entry.Origin, entry.At, entry.Gate = part.Origin, part.At, own.Gate
		}
		if part.Agent != nil {
			entry.Agent = part.Agent.Name
		}
		entry.Repository = entry.Repository || part.Origin == config.FromProject || part.Agent != nil && part.Agent.InProject
		expand := func(text string) string { return text }
		if !part.Verbatim {
			expand = s.expander(entry, part.Extension)
		}
		entry.Declared = overlay(entry.Declared, own.Declared)
		entry.Target = overlay(entry.Target, config.Expand(own.Declared, expand))
		if milliseconds := part.At.Node.Get("timeout").Float(); milliseconds > 0 {
			entry.Target.Timeout = time.Duration(milliseconds) * time.Millisecond
		}
	}
	if entry.Declared.Transport == "" {
		return nil
	}
	entry.Target.OwnDir = entry.Target.Dir != "" || entry.Repository
	entry.Target.Dir = config.Join(s.At.Dir, entry.Target.Dir)
	launcher.Finish(&entry.Target)
	if kind := entry.At.Node.Get("authProviderType").Str(); strings.HasPrefix(kind, "google_") || strings.HasPrefix(kind, "service_account") {
		entry.Target.Transport, entry.Unreachable = "", s.Title+" signs in to it with Google credentials"
	}
	return entry
}

// declared reads one definition. Both CLIs prefer httpUrl to url, and either to a command.
func declared(d Definition, plainURL mcpprobe.Transport) mcpprobe.Target {
	node := d.At.Node
	target := config.ReadTarget(node)
	streamable := node.Get(d.key("httpUrl", "http_url")).Str()
	switch kind := mcpprobe.Transport(node.Get("type").Str()); {
	case streamable != "":
		target.Transport, target.URL = mcpprobe.HTTP, streamable
	case target.URL != "" && (kind == mcpprobe.HTTP || kind == mcpprobe.SSE):
		target.Transport = kind
	case target.URL != "":
		target.Transport = plainURL
	}
	return target
}

func overlay(base, top mcpprobe.Target) mcpprobe.Target {
	if base.URL == "" || top.URL != "" {
		base.Transport = cmp.Or(top.Transport, base.Transport)
	}
	base.Command, base.Dir, base.URL = cmp.Or(top.Command, base.Command), cmp.Or(top.Dir, base.Dir), cmp.Or(top.URL, base.URL)
	if top.Args != nil {
		base.Args = top.Args
	}
	if top.Headers != nil {
		base.Headers = top.Headers
	}
	base.Env = merged(base.Env, top.Env)
	return base
}

// Named returns a stand-in for a server that no file defines here. The CLIs' lists take any name.
func (s *Settings) Named(server string) *config.Entry {
	return &config.Entry{Name: server, Origin: config.FromAccount, Unreachable: "no file defines it here"}
}

type serverKey struct{ agent, name string }

// filter is the two lists of raw tool names that a definition may have.
type filter struct{ include, exclude *config.List }

func (s *Settings) filtersOf(parts []Definition) []filter {
	var filters []filter
	for _, part := range parts {
		list := func(camel, snake string) *config.List {
			return part.At.File.List(part.Scope, part.At.Key.Child(part.key(camel, snake))...)
		}
		if f := (filter{list("includeTools", "include_tools"), list("excludeTools", "exclude_tools")}); f.include.Exists() || f.exclude.Exists() {
			filters = append(filters, f)
		}
	}
	return filters
}

// Reaches says whether the folder and the entry itself let a tool through to an agent.
func (s *Settings) Reaches(agent string, entry *config.Entry, tool string) config.Verdict {
	switch {
	case s.Untrusted.Off:
		return s.Untrusted
	case entry.Agent != "" && entry.Agent != agent:
		return config.Verdict{Off: true, Why: "only the agent " + entry.Agent + " has it", At: entry.At, Scope: scopes.Agent}
	case tool == "":
		return config.Verdict{}
	}
	for _, f := range s.filters[serverKey{entry.Agent, entry.Name}] {
		verdict := f.exclude.Denies(tool)
		if !verdict.Off {
			verdict = f.omits(tool)
		}
		if verdict.Off {
			return s.Lifting(verdict)
		}
	}
	return config.Verdict{}
}

func (f filter) omits(tool string) config.Verdict {
	verdict := f.include.Omits(tool)
	// An item may carry arguments, as in query(select), which the CLIs ignore.
	if verdict.Off && slices.ContainsFunc(verdict.At.Node.Items(), func(item *edit.Node) bool {
		rest, ok := strings.CutPrefix(item.Str(), tool)
		return ok && strings.HasPrefix(rest, "(")
	}) {
		return config.Verdict{}
	}
	if tool == config.LaterTool {
		verdict.Lift = nil
	}
	return verdict
}

// Lifting withdraws the offer to lift a block from a file that is an administrator's or an extension's.
func (s *Settings) Lifting(verdict config.Verdict) config.Verdict {
	if verdict.Lift == nil {
		return verdict
	}
	file := verdict.At.File
	if slices.ContainsFunc(s.Layers, func(l Layer) bool { return l.File == file && l.Origin == config.FromSystem }) ||
		slices.ContainsFunc(s.Extensions, func(e *Extension) bool { return e.Manifest == file }) {
		verdict.Lift = nil
	}
	return verdict
}

// Denies reads lists that add up as one deny list.
func (s *Settings) Denies(lists []*config.List, name string) config.Verdict {
	for _, list := range lists {
		if verdict := list.Denies(name); verdict.Off {
			return s.Lifting(verdict)
		}
	}
	return config.Verdict{}
}
