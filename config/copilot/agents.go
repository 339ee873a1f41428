package copilot

import (
	"cmp"
	"path/filepath"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// agent is one that a Markdown file defines.
type agent struct {
	config.Agent
	file *config.File
	// allow names tools as SERVER/TOOL, SERVER/* or by wire name, and built-in ones too.
	allow *config.List
	// foreign says why the file is not Copilot CLI's to edit, or is "".
	foreign string
}

// restricted reports whether the agent gets only the tools that its allow list names.
func (a *agent) restricted() bool {
	return a.allow.Exists() && !a.allow.Has("*") && a.file.Get("tools").Kind() != edit.Null
}

// readAgents takes the user's agent of each name, else the project's nearest, else a plugin's.
func (v *view) readAgents() {
	v.readAgentDir(filepath.Join(userDir(v.files.Host), "agents"), false, "")
	for _, dir := range config.Upward(v.at.Dir, v.at.Top()) {
		v.readAgentDir(filepath.Join(dir, ".github", "agents"), true, "")
		v.readAgentDir(filepath.Join(dir, ".claude", "agents"), true,
			"Claude Code reads its file too, and would lose its tools to Copilot CLI's list")
	}
	for _, root := range v.pluginRoots() {
		v.readAgentDir(filepath.Join(root, "agents"), false, "its file is a plugin's")
	}
	for _, name := range []string{"explore", "task", "general-purpose", "code-review", "research", "security-review"} {
		if v.agents[name] == nil {
			v.setup.Agents = append(v.setup.Agents, config.Agent{Name: name})
		}
	}
}

func (v *view) readAgentDir(dir string, inProject bool, foreign string) {
	for _, path := range v.files.Find(dir, ".md", true) {
		file := v.files.Load(path)
		if foreign == "" {
			v.setup.Skipped(file)
		}
		name := cmp.Or(file.Get("name").Str(), strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".md"), ".agent"))
		if file.Get("description").Str() == "" || v.agents[name] != nil {
			continue
		}
		a := &agent{Agent: config.Agent{Name: name, File: path, InProject: inProject}, file: file,
			allow: file.List(scopes.Agent, "tools"), foreign: foreign}
		for _, entry := range v.readObject(file.At("mcp-servers"), config.FromAgent, nil) {
			entry.Agent, entry.Repository, a.Overrides = name, entry.Repository || inProject, true
			v.setup.Servers = append(v.setup.Servers, entry)
		}
		v.agents[name] = a
		v.setup.Agents = append(v.setup.Agents, a.Agent)
	}
}
