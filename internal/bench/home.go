package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// home is a throwaway home with a project in it.
type home struct {
	dir, project string
	variables    []string
	err          error // the first that writing met
}

func (b *bench) newHome(name string) *home {
	h := &home{dir: filepath.Join(b.root, name)}
	h.project = h.addProject("shop")
	return h
}

func (h *home) addProject(name string) string {
	h.write(filepath.Join("code", name, ".git", "HEAD"), []byte("ref: refs/heads/main\n"))
	return filepath.Join(h.dir, "code", name)
}

func (h *home) environment() []string {
	return append([]string{"HOME=" + h.dir, "USERPROFILE=" + h.dir, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "TMPDIR=" + os.TempDir()},
		h.variables...)
}

func (h *home) write(name string, data []byte) string {
	path := filepath.Join(h.dir, name)
	h.err = errors.Join(h.err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
	return path
}

func (h *home) writeJSON(name string, value any) string {
	data, err := json.MarshalIndent(value, "", "  ")
	h.err = errors.Join(h.err, err)
	return h.write(name, data)
}

func (h *home) clearCache() error { return os.RemoveAll(filepath.Join(h.dir, ".cache", "mcptrim")) }

// entry is a server as most CLIs write it.
type entry struct {
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,omitempty"`
}

type serverFile struct {
	Version  int                   `json:"$version,omitempty"`
	Servers  map[string]entry      `json:"mcpServers"`
	Projects map[string]remembered `json:"projects,omitempty"`
}

// remembered is what Claude Code keeps of a project.
type remembered struct {
	History []string `json:"history"`
}

// configure gives all six CLIs the same user-level servers, and has them trust the project.
func (h *home) configure(servers map[string]entry, projects map[string]remembered) {
	type trust struct {
		Level string `toml:"trust_level"`
	}
	type listed struct {
		Type        string            `json:"type"`
		Command     []string          `json:"command"`
		Environment map[string]string `json:"environment,omitempty"`
	}
	h.writeJSON(".claude.json", serverFile{Servers: servers, Projects: projects})
	h.writeJSON(".copilot/mcp-config.json", serverFile{Servers: servers})
	h.writeJSON(".copilot/config.json", map[string][]string{"trustedFolders": {h.dir}})
	h.writeJSON(".gemini/settings.json", serverFile{Servers: servers})
	h.writeJSON(".gemini/trustedFolders.json", map[string]string{h.dir: "TRUST_FOLDER"})
	h.writeJSON(".qwen/settings.json", serverFile{Version: 4, Servers: servers})
	lists := map[string]listed{}
	for name, e := range servers {
		lists[name] = listed{"local", append([]string{e.Command}, e.Args...), e.Env}
	}
	h.writeJSON(".config/opencode/opencode.json", map[string]map[string]listed{"mcp": lists})
	trusted := map[string]trust{h.project: {"trusted"}}
	for dir := range projects {
		trusted[dir] = trust{"trusted"}
	}
	data, err := toml.Marshal(struct {
		Servers  map[string]entry `toml:"mcp_servers"`
		Projects map[string]trust `toml:"projects"`
	}{servers, trusted})
	h.err = errors.Join(h.err, err)
	h.write(".codex/config.toml", data)
}

// size is the shape of a generated home.
type size struct {
	servers, tools, projects, stateBytes int
}

func (s size) String() string {
	if s.projects > 0 {
		return fmt.Sprintf("%d tools, %d projects, %d MB", s.tools, s.projects, s.stateBytes/1e6)
	}
	return fmt.Sprintf("%d tools in %d", s.tools, s.servers)
}

// generate makes a home of a size. Each of its other projects has a rule of its own.
func (b *bench) generate(s size) (*home, error) {
	h := b.newHome(fmt.Sprintf("home-%d-%d", s.tools, s.projects))
	random := rand.New(rand.NewPCG(b.seed, uint64(s.tools)))
	servers := map[string]entry{}
	for i := range s.servers {
		name := fmt.Sprintf("server%d", i)
		servers[name] = entry{Command: b.self, Args: []string{serverWord, "@" + h.writeJSON(name+".json", catalog(random, s.tools/s.servers))}}
	}
	type rule struct {
		State  string `json:"state"`
		Server string `json:"server"`
		Tool   string `json:"tool"`
		Scope  string `json:"scope"`
		Path   string `json:"path"`
	}
	var rules []rule
	projects := map[string]remembered{}
	for i := range s.projects {
		dir, line := h.addProject(fmt.Sprintf("project%d", i)), prose(random, 2)
		var history []string
		for range s.stateBytes / s.projects / (len(line) + len(`        "",`)) {
			history = append(history, line)
		}
		projects[dir] = remembered{history}
		rules = append(rules, rule{"off", fmt.Sprintf("server%d", i%s.servers), toolName(1 + i%20), "project", dir})
	}
	h.configure(servers, projects)
	if len(rules) > 0 {
		h.writeJSON(".config/mcptrim/policy.json", struct {
			Version int    `json:"version"`
			Rules   []rule `json:"rules"`
		}{1, rules})
	}
	if h.err != nil {
		return nil, h.err
	}
	_, err := b.once(b.mcptrim(h, "apply", "--all", "--yes"))
	return h, err
}

const (
	verbs = "list get create update delete search archive restore export approve"
	nouns = "invoice customer order ticket branch release alert report folder message contract shipment payment review schedule policy device label"
	words = "the a of for with from returns when every optional page limit filter result status owner created updated within " + verbs + " " + nouns
)

func toolName(n int) string {
	v, o := strings.Fields(verbs), strings.Fields(nouns)
	parts := []string{v[n%len(v)], o[n/len(v)%len(o)]}
	for n /= len(v) * len(o); n > 0; n /= len(o) {
		parts = append(parts, o[n%len(o)])
	}
	return strings.Join(parts, "_")
}

func prose(random *rand.Rand, sentences int) string {
	var text []string
	vocabulary := strings.Fields(words)
	for range sentences {
		text = append(text, "Gives")
		for range 6 + random.IntN(10) {
			text = append(text, vocabulary[random.IntN(len(vocabulary))])
		}
		text[len(text)-1] += "."
	}
	return strings.Join(text, " ")
}

type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
}

type definition struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	InputSchema schema `json:"inputSchema"`
}

// catalog makes tools of about 1.4 kB each, as real ones are.
func catalog(random *rand.Rand, tools int) map[string][]definition {
	definitions, fields := make([]definition, tools), strings.Fields(nouns)
	for i := range definitions {
		properties := map[string]schema{}
		for range 2 + random.IntN(11) {
			properties[fields[random.IntN(len(fields))]+"_id"] = schema{Type: "string", Description: prose(random, 1+random.IntN(2))}
		}
		definitions[i] = definition{toolName(i), prose(random, 1+random.IntN(6)), schema{Type: "object", Properties: properties}}
	}
	return map[string][]definition{"tools": definitions}
}
