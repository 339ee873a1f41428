package codex

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"mcptrim/config"
)

const notCopied = `auth.json .credentials.json secrets history.jsonl session_index.jsonl sessions archived_sessions *.sqlite* sqlite
	log tmp .tmp shell_snapshots memories worktrees packages skills/.system`

// Hooks lists the project's hooks, whether or not Codex trusts them yet.
func (v *view) Hooks() []config.Ref {
	var hooks []config.Ref
	for _, l := range v.layers {
		if l.origin == config.FromProject {
			hooks = append(hooks, l.file.Runs("hooks notify")...)
			hooks = append(hooks, v.files.Load(filepath.Join(l.dir, projectFolder, "hooks.json")).Runs("hooks")...)
		}
	}
	return hooks
}

// Aim adds a provider that has no key. The model stays the user's, since it decides how tools are sent.
func (v *view) Aim(trial config.Trial) (*config.Launch, error) {
	if managed := v.layers[len(v.layers)-1].file.At("model_provider"); managed.Node.Exists() {
		return nil, fmt.Errorf("an administrator sets model_provider (%s), which no launch can override", managed.Cite(v.files.Host))
	}
	// A search returns only what matches. A script can list all that there is to find.
	list := &lister{addedScripts: v.mode(v.active(trial.Agent, trusted)) == searchMode}
	launch := &config.Launch{
		Args:      []string{"exec", "--ephemeral", "--skip-git-repo-check"},
		Env:       map[string]string{"CODEX_HOME": trial.Scratch, "CODEX_SQLITE_HOME": "", "CODEX_API_KEY": "", "CODEX_ACCESS_TOKEN": ""},
		Copies:    []config.Copy{{From: v.home, To: trial.Scratch, Omit: notCopied}},
		Unchecked: map[string]string{}, Read: list.read, TolerancePercent: 5,
	}
	overrides := []string{
		fmt.Sprintf(`model_providers.mcptrim={name="mcptrim",base_url=%q,wire_api="responses"}`, trial.URL+"/v1"), `model_provider="mcptrim"`,
		fmt.Sprintf("mcp_optional_startup_grace_ms=%d", trial.Wait.Milliseconds()), fmt.Sprintf("sqlite_home=%q", trial.Scratch),
		`cli_auth_credentials_store="file"`, "analytics.enabled=false", "check_for_update_on_startup=false", "notify=[]",
		"features.hooks=false", "features.memories=false",
	}
	if list.addedScripts {
		overrides = append(overrides, "features.code_mode=true")
	}
	for _, override := range overrides {
		launch.Args = append(launch.Args, "-c", override)
	}
	if trial.Agent != "" {
		launch.Args = append(launch.Args, "--profile="+trial.Agent)
	}
	launch.Args = append(launch.Args, config.TrialPrompt)
	for _, entry := range v.Setup().Servers {
		if v.server(entry).doubt != trusted {
			launch.Unchecked[entry.Name] = "Codex starts it only once you have trusted this project there"
		}
	}
	return launch, nil
}

// listScript prints a page of the tools that scripts can call. A page stays well
// under the size at which Codex cuts a script's output.
const (
	pageTools  = 100
	listScript = `const all = ALL_TOOLS.filter(t => t.name.startsWith("mcp__")), from = %d, to = from + %d;
text("mcptrim page " + from + "\n" + all.slice(from, to).map(t => t.name + "\n").join("") + (to < all.length ? "more" : "done"));`
)

// lister gathers the tools of one conversation, of which the request itself names only those sent up front.
type lister struct {
	// addedScripts is set when the model has exec for this run only, which lengthens each description.
	addedScripts bool
	first        *config.Request
	reachable    []string
}

func (l *lister) read(r *config.Request) (*config.Reading, *config.Call) {
	if !r.Says(config.TrialPrompt) {
		return nil, nil
	}
	if l.first == nil {
		if l.first = r; r.Tool("exec") == nil {
			return l.reading(), nil
		}
	} else {
		page, _ := r.After("mcptrim page " + strconv.Itoa(len(l.reachable)) + "\n")
		names := strings.Split(page, "\n")
		l.reachable = append(l.reachable, names[:len(names)-1]...)
		if end := names[len(names)-1]; end == "done" {
			return l.reading(), nil
		} else if end != "more" {
			return nil, nil
		}
	}
	return nil, &config.Call{Tool: "exec", Input: fmt.Sprintf(listScript, len(l.reachable), pageTools), Script: true}
}

func (l *lister) reading() *config.Reading {
	var tools []config.Arrival
	seen, hashed := map[string]bool{}, regexp.MustCompile(`^(.*)_[0-9a-f]{12}$`)
	add := func(tool config.Arrival) {
		if parts := hashed.FindStringSubmatch(tool.Name); parts != nil {
			tool.Stem = parts[1]
		}
		if !seen[tool.Name] {
			tools, seen[tool.Name] = append(tools, tool), true
		}
	}
	for _, tool := range l.first.Tools {
		if strings.HasPrefix(tool.Group, "mcp__") {
			tool.Name = tool.Group + "__" + tool.Name
			if at := strings.LastIndex(tool.Description, "\n\nexec tool declaration:"); at >= 0 && l.addedScripts {
				tool.Bytes -= config.TextBytes(tool.Description[at:])
			}
			add(tool)
		}
	}
	declarations := &config.Request{}
	if exec := l.first.Tool("exec"); exec != nil {
		declarations.Texts = []string{exec.Description}
	}
	for _, name := range l.reachable {
		add(config.Arrival{Name: name, Bytes: declarations.Enclosed("\n\n### `"+name+"`\n", ">; };\n```")})
	}
	return &config.Reading{Tools: tools, Overhead: func(server, instructions string) int {
		name := namespace(server)
		line := max(l.first.Enclosed("- "+name+": ", "\n"), l.first.Enclosed("- "+name+"\n", ""))
		return line + l.first.Groups[name] + declarations.Headed("\n\n## "+name+"\n", instructions)
	}}
}
