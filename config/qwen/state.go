package qwen

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// State says whether Qwen Code's settings let a tool through to an agent.
func (v *view) State(agent string, entry *config.Entry, tool string) config.Verdict {
	verdict, ok := v.stopped[entry]
	if !ok {
		verdict = v.serverState(entry)
		v.stopped[entry] = verdict
	}
	if !verdict.Off {
		verdict = v.Reaches(agent, entry, tool)
	}
	if !verdict.Off && tool != "" && len(v.disabled) > 0 {
		if verdict = v.disabled.denies(wireName(entry.Name, tool)); !verdict.Off {
			verdict = v.disabled.denies(formerName(entry.Name, tool))
		}
		verdict = v.Lifting(verdict)
	}
	if a := v.agents[agent]; a != nil && !verdict.Off {
		return a.state(entry, tool)
	}
	return verdict
}

func (v *view) serverState(entry *config.Entry) config.Verdict {
	if verdict := v.Denies(v.excludedServers, entry.Name); verdict.Off {
		return verdict
	}
	matches := func(pattern string) bool { return config.Match(pattern, entry.Name, true) }
	for _, list := range v.excludedServers {
		if i := slices.IndexFunc(list.Names(), matches); i >= 0 {
			return list.DeniesByPattern(list.Names()[i])
		}
	}
	// The layers' allow lists add up, and an agent's own servers pass them by.
	if len(v.allowedServers) > 0 && entry.Agent == "" &&
		!slices.ContainsFunc(v.allowedServers, func(list *config.List) bool { return slices.ContainsFunc(list.Names(), matches) }) {
		return v.Lifting(v.allowedServers[len(v.allowedServers)-1].Omits(entry.Name))
	}
	switch entry.Origin {
	case config.FromPlugin:
		preferences := v.Files.Load(filepath.Join(v.UserDir, "extensions", "extension-preferences.json"))
		return preferences.List(scopes.Global, "disabledMcpServers", entry.At.File.Get("name").Str()).Denies(entry.Name)
	case config.FromProject:
		return v.rejected(entry)
	}
	return config.Verdict{}
}

// rejected finds the user's no to a project's server, which holds until the entry changes.
func (v *view) rejected(entry *config.Entry) config.Verdict {
	answer := approvals(v.Files, v.Layout).At(v.At.Dir, entry.Name)
	if answer.Node.Get("status").Str() != "rejected" {
		return config.Verdict{}
	}
	// Decoding and encoding again sorts the keys, as the hash requires.
	var sorted any
	if err := entry.At.Node.Decode(&sorted); err != nil {
		return config.Verdict{}
	}
	if hash := sha256.Sum256([]byte(edit.Of(sorted).JSON)); hex.EncodeToString(hash[:]) != answer.Node.Get("hash").Str() {
		return config.Verdict{}
	}
	return config.Verdict{Off: true, Why: "rejected in " + title, At: answer, Scope: v.FolderScope()}
}

// toolNames indexes deny lists by each item, and by the name that Qwen Code would make of it.
type toolNames map[string]listed

type listed struct {
	list *config.List
	item string
}

func indexToolNames(lists ...*config.List) toolNames {
	names := toolNames{}
	for _, list := range lists {
		for _, item := range list.Names() {
			names[item] = listed{list, item}
			if strings.HasPrefix(item, prefix) {
				names[normalize(item)] = listed{list, item}
			}
		}
	}
	return names
}

func (n toolNames) denies(name string) config.Verdict {
	if found, ok := n[name]; ok {
		return found.list.Denies(found.item)
	}
	return config.Verdict{}
}
