package codex

import (
	"mcptrim/config"
	"mcptrim/scopes"
)

// The keys of a server's table that switch it.
const (
	enabledKey    = "enabled"
	enabledTools  = "enabled_tools"
	disabledTools = "disabled_tools"
	omitFrom      = "omit_tools_from"
)

type switchKey struct {
	agent string
	entry *config.Entry
}

// switches are the settings in force for one server under one profile.
type switches struct {
	whole             config.Verdict
	allow, deny, omit *config.List
	mode              mode
	exposure          exposure
}

func (v *view) switchesOf(agent string, entry *config.Entry) *switches {
	if known := v.switches[switchKey{agent, entry}]; known != nil {
		return known
	}
	found := v.server(entry)
	active := v.active(agent, found.doubt)
	s := &switches{
		allow: active.list(found.key.Child(enabledTools)),
		deny:  active.list(found.key.Child(disabledTools)),
		// A plugin's table takes no such key, and Codex ignores it there.
		omit: active.list([]string{serversKey, entry.Name, omitFrom}),
	}
	s.mode = v.mode(active)
	s.exposure = exposureOf(s.mode, s.omit)
	enabled := found.key.Child(enabledKey)
	switch {
	case entry.Agent != "" && entry.Agent != agent:
		s.whole = config.Verdict{Off: true, Why: "only the profile " + entry.Agent + " has it", At: entry.At, Scope: scopes.Agent}
	case found.plugin != "" && active.pluginSwitch(found.plugin) != nil:
		key := active.pluginSwitch(found.plugin)
		l := active.strongest(key...)
		s.whole = config.Verdict{Off: true, Why: "its plugin is off", At: l.file.At(key...), Scope: l.scope}
	case active.get(enabled...).IsFalse():
		l := active.strongest(enabled...)
		s.whole = config.Verdict{Off: true, Why: "enabled = false", At: l.file.At(enabled...), Scope: l.scope,
			Lift: []config.Mark{l.file.Set(enabled, true)}}
	case s.exposure == hidden:
		s.whole = config.Verdict{Off: true, Why: omitFrom + " leaves this model no way to reach it",
			At: s.omit.File.At(s.omit.Key...), Scope: s.omit.Scope}
	}
	v.switches[switchKey{agent, entry}] = s
	return s
}

// State applies the allow list and then the deny list. Both hold the server's own names, and no patterns.
func (v *view) State(agent string, entry *config.Entry, tool string) config.Verdict {
	s := v.switchesOf(agent, entry)
	if s.whole.Off || tool == "" {
		return s.whole
	}
	if verdict := s.allow.Omits(tool); verdict.Off {
		if tool == config.LaterTool {
			verdict.Lift = nil
		}
		return verdict
	}
	return s.deny.Denies(tool)
}
