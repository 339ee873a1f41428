package claude

import (
	"path/filepath"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// agent is one that a Markdown file defines.
type agent struct {
	config.Agent
	file *config.File
	// fromPlugin is set when the file is replaced at the plugin's next update.
	fromPlugin bool
	deny       rules
	allow      rules
	// own holds the servers that it names or defines in mcpServers. As a subagent it gets their tools whatever
	// permissions.deny, disabledMcpServers and its own allow list say.
	own map[string]bool
}

// readAgents takes the nearest project agent of each name, then the user's, the plugins' and the built-in ones.
func (v *view) readAgents() {
	user := filepath.Join(userDir(v.files.Host), "agents")
	for _, dir := range config.Upward(v.at.Dir, v.at.Checkout) {
		if dir == v.files.Host.Home {
			break
		}
		if agents := filepath.Join(dir, ".claude", "agents"); v.files.Real(agents) != v.files.Real(user) {
			v.readAgentDir(agents, "", true)
		}
	}
	v.readAgentDir(user, "", false)
	for _, p := range v.plugins() {
		if on, _ := v.enabled(p.id); on {
			v.readAgentDir(filepath.Join(p.root, "agents"), p.name+":", false)
		}
	}
	for _, name := range []string{"general-purpose", "Explore", "Plan"} {
		if v.agents[name] == nil {
			v.setup.Agents = append(v.setup.Agents, config.Agent{Name: name})
		}
	}
}

func (v *view) readAgentDir(dir, pluginPrefix string, inProject bool) {
	for _, path := range v.files.Find(dir, ".md", true) {
		file := v.files.Load(path)
		v.setup.Skipped(file)
		name := file.Get("name").Str()
		if name == "" || file.Get("description").Str() == "" || v.agents[pluginPrefix+name] != nil {
			continue
		}
		a := &agent{
			Agent: config.Agent{Name: pluginPrefix + name, File: path, InProject: inProject},
			file:  file, fromPlugin: pluginPrefix != "",
			deny:  newRules(file.List(scopes.Agent, "disallowedTools"), false),
			allow: newRules(file.List(scopes.Agent, "tools"), false),
		}
		// Claude Code gives a plugin's agents no servers of their own.
		if !a.fromPlugin {
			v.readAgentServers(a)
		}
		a.Overrides = len(a.own) > 0
		v.agents[a.Name] = a
		v.setup.Agents = append(v.setup.Agents, a.Agent)
	}
}

func (v *view) readAgentServers(a *agent) {
	list := a.file.At("mcpServers")
	if list.Node.Kind() != edit.List {
		return
	}
	a.own = map[string]bool{}
	for _, item := range list.Node.Items() {
		if item.Kind() == edit.String {
			a.own[item.Str()] = true
		}
		for _, member := range item.Members() {
			// A key cannot point into a list, so the reference stops at it.
			at := config.Ref{File: a.file, Key: list.Key, Node: member.Node}
			if fault := entryFault(member.Node); fault != "" {
				v.setup.Warn(at, "Claude Code skips the server %q: %s", member.Name, fault)
				continue
			}
			a.own[member.Name] = true
			entry := &config.Entry{Name: member.Name, Origin: config.FromAgent, At: at, Agent: a.Name, Repository: a.InProject}
			v.setup.Servers = append(v.setup.Servers, v.readEntry(entry, nil).Entry)
		}
	}
}

// restricted reports whether the agent gets only the tools that its allow list names.
func (a *agent) restricted() bool {
	return a.allow.Exists() && !a.allow.Has("*") && a.file.Get("tools").Kind() != edit.Null
}
