//go:build unix

package verify

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcptrim/config"
	"mcptrim/config/claude"
	"mcptrim/config/codex"
	"mcptrim/config/copilot"
	"mcptrim/config/gemini"
	"mcptrim/config/opencode"
	"mcptrim/config/qwen"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
)

const instructions = "Use <b> tags.\nSearch first."

// viewIn reads a home with the given files from its repository "shop".
func viewIn(t *testing.T, adapter config.Adapter, files map[string]string) (config.View, host.Host) {
	home := host.RealPath(t.TempDir())
	write(t, home, files)
	write(t, home, map[string]string{"shop/.git/HEAD": ""})
	h := host.At(home, filepath.Join(home, "shop"))
	return adapter.Read(config.NewFiles(h), config.Locate(h.Dir)), h
}

func request(text, tools string) *config.Request {
	return config.ParseRequest(fmt.Appendf(nil, `{"messages":[%q,%s],"tools":[%s]}`, config.TrialPrompt, mcpprobe.Quote(text), tools))
}

// Each case has the tool "lazy" deferred where the CLI can do that, and "eager" up front.
func TestEachCLIsRequestIsRead(t *testing.T) {
	chat := func(name string) string { return `{"type":"function","function":{"name":"` + name + `"}}` }
	for _, c := range []struct {
		adapter  config.Adapter
		requests []*config.Request
		// overhead is the text that stands for the server beside its tools.
		overhead string
	}{
		{claude.Adapter{}, []*config.Request{request("Call mcp__wiki__gone\nmcp__wiki__gone\n\nThe following deferred tools are now available via ToolSearch. Load them:\n"+
			"WebFetch\nmcp__wiki__lazy\n\n# MCP\n\n## wiki\nUse &lt;b> tags.\nSearch first.\n\nSkills follow.", `{"name":"mcp__wiki__eager"}`)},
			"\n\n## wiki\nUse &lt;b> tags.\nSearch first."},
		{codex.Adapter{}, []*config.Request{
			request("- mcp__wiki: Use <b> tags.\n- other: x\n", `{"name":"exec"}`),
			request("mcptrim page 0\nmcp__wiki__eager\nmore", ""),
			request("mcptrim page 1\nmcp__wiki__lazy\ndone", ""),
		}, "- mcp__wiki: Use <b> tags.\n"},
		{opencode.Adapter{}, []*config.Request{request("<mcp_instructions>\n  <server name=\"wiki\">\n    Hi\n  </server>\n</mcp_instructions>", chat("wiki_eager")+","+chat("wiki_lazy"))},
			"\n  <server name=\"wiki\">\n    Hi\n  </server>"},
		{gemini.Adapter{}, []*config.Request{request("", `{"functionDeclarations":[{"name":"mcp_wiki_eager"},{"name":"mcp_wiki_lazy"}]}`)}, ""},
		{copilot.Adapter{}, []*config.Request{request("The tools listed below are deferred.\n\nwiki MCP server. Tools:\n- wiki-lazy\n</system_reminder>",
			`{"name":"wiki-eager"},{"name":"wiki-lazy","defer_loading":true}`)}, "\n\nwiki MCP server. Tools:\n- wiki-lazy"},
		{qwen.Adapter{}, []*config.Request{request("Note.\n\n### wiki\n"+instructions+"\n</system-reminder>\n### MCP servers\n#### wiki\n- \"mcp__wiki__lazy\": \"Waits.\"\n</system-reminder>",
			chat("mcp__wiki__eager"))}, "\n\n### wiki\n" + instructions + "\n#### wiki"},
	} {
		t.Run(c.adapter.Traits().Name, func(t *testing.T) {
			view, _ := viewIn(t, c.adapter, nil)
			launch, err := view.Aim(config.Trial{URL: "http://127.0.0.1:1", Scratch: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			var reading *config.Reading
			for _, r := range slices.Insert(c.requests, 0, config.ParseRequest([]byte(`{"input":"Make up a title."}`))) {
				if reading != nil {
					t.Fatal("it stopped at a request too early")
				}
				reading, _ = launch.Read(r)
			}
			server := Server{Name: "wiki", Tools: []Tool{on("eager"), on("lazy"), {Name: "gone"}}}
			matched := match(Expectation{Servers: []Server{server}, WireName: c.adapter.WireName}, reading.Tools)
			if eager, lazy := matched.arrivals[&server.Tools[0]], matched.arrivals[&server.Tools[1]]; eager == nil || lazy == nil || len(matched.arrivals) != 2 {
				t.Errorf("read %+v", reading.Tools)
			}
			if got, want := reading.Overhead("wiki", instructions), config.TextBytes(c.overhead); got != want || reading.Overhead("absent", instructions) != 0 {
				t.Errorf("the overhead is %d bytes, not %d", got, want)
			}
		})
	}
}

func TestRepositorysHooksAreFoundAndTheUsersAreNot(t *testing.T) {
	const hooks = `{"hooks":{"Start":[{"command":"x"}]}}`
	files := map[string]string{
		".claude/settings.json": hooks, ".gemini/settings.json": hooks, ".codex/hooks.json": hooks, ".config/opencode/plugins/mine.js": "x",
		"shop/.claude/settings.json":       `{"hooks":{},"env":{"DEBUG":"1",` + "\n" + `"NODE_OPTIONS":"-r ./x"}}`,
		"shop/.claude/settings.local.json": `{"apiKeyHelper":"x"}`,
		"shop/.codex/hooks.json":           hooks,
		"shop/.opencode/plugins/p.ts":      "x",
		"shop/opencode.json":               `{"plugin":["x"]}`,
		"shop/.gemini/settings.json":       `{"tools":{"discoveryCommand":"x","sandbox":false}}`,
		"shop/.qwen/settings.json":         hooks,
		"shop/.qwen/.env":                  "LD_PRELOAD=./x.so",
		"shop/.github/hooks/h.json":        hooks,
	}
	for adapter, want := range map[config.Adapter]string{
		claude.Adapter{}:   ".claude/settings.json:2 .claude/settings.local.json:1",
		codex.Adapter{}:    ".codex/hooks.json:1",
		opencode.Adapter{}: "opencode.json:1 .opencode/plugins/p.ts",
		gemini.Adapter{}:   ".gemini/settings.json:1",
		qwen.Adapter{}:     ".qwen/settings.json:1 .qwen/.env",
		copilot.Adapter{}:  ".github/hooks/h.json .claude/settings.json:2",
	} {
		view, h := viewIn(t, adapter, files)
		var found []string
		for _, hook := range view.Hooks() {
			found = append(found, strings.TrimPrefix(hook.Cite(h), "~/shop/"))
		}
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%s: found %q, not %q", adapter.Traits().Name, got, want)
		}
	}
}

func TestSignInThatCannotBeOverriddenStopsTheRun(t *testing.T) {
	view, _ := viewIn(t, gemini.Adapter{}, map[string]string{"shop/.gemini/settings.json": `{"security":{"auth":{"selectedType":"vertex-ai"}}}`})
	if _, err := view.Aim(config.Trial{}); err == nil || !strings.Contains(err.Error(), "~/shop/.gemini/settings.json:1") {
		t.Errorf("got %v", err)
	}
}

func TestUsersOwnProvidersAreEmptiedOneByOne(t *testing.T) {
	view, _ := viewIn(t, qwen.Adapter{}, map[string]string{
		".qwen/settings.json": `{"modelProviders":{"openai":[{"id":"a"}]}}`, "shop/.qwen/settings.json": `{"modelProviders":{"anthropic":[{"id":"b"}]}}`,
	})
	launch, err := view.Aim(config.Trial{Scratch: t.TempDir()})
	if err == nil {
		err = furnish(launch)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := readJSON(launch.Env["QWEN_CODE_SYSTEM_SETTINGS_PATH"]).Get("modelProviders").Value().JSON; got != `{"anthropic":[],"openai":[]}` {
		t.Errorf("got %s", got)
	}
}
