package demo

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"

	"mcptrim/internal/host"
	"mcptrim/mcpprobe/family"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, name string) *mcp.ClientSession {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- Serve(t.Context(), name, serverIn, serverOut)
		serverOut.Close()
	}()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session := must(client.Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil))
	t.Cleanup(func() {
		session.Close()
		<-done
	})
	return session
}

func definitions(t *testing.T, name string) []json.RawMessage {
	t.Helper()
	var all []json.RawMessage
	for _, tool := range must(connect(t, name).ListTools(t.Context(), nil)).Tools {
		all = append(all, must(json.Marshal(tool)))
	}
	return all
}

func build(t *testing.T, executable string) host.Host {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	return must(Build(t.TempDir(), executable))
}

func TestEveryToolAndParameterIsDescribed(t *testing.T) {
	for _, name := range Names() {
		for _, definition := range definitions(t, name) {
			tool := gjson.ParseBytes(definition)
			if !strings.HasSuffix(tool.Get("description").Str, ".") {
				t.Errorf("%s: the description of %s is cut short", name, tool.Get("name"))
			}
			for parameter, schema := range tool.Get("inputSchema.properties").Map() {
				if schema.Get("description").Str == "" {
					t.Errorf("%s: %s takes %s, which is not defined", name, tool.Get("name"), parameter)
				}
			}
		}
	}
}

func TestSamplesFallIntoClearFamilies(t *testing.T) {
	for name, want := range map[string]string{
		"forge":    "branches, files, issues, labels, milestones, pipelines, pull requests, releases, security advisories, webhooks",
		"browser":  "capture, cookies, input, navigation, network, performance",
		"database": "backups, indexes, migrations, queries, roles, tables",
		"wiki":     "attachments, comments, pages, spaces, templates",
		"weather":  "forecast, warnings",
	} {
		families := slices.Compact(slices.Sorted(slices.Values(family.Group(name, definitions(t, name)))))
		if got := strings.Join(families, ", "); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestCallSaysThatNothingHappened(t *testing.T) {
	result := must(connect(t, "forge").CallTool(t.Context(), &mcp.CallToolParams{Name: "delete_branch"}))
	if got := string(must(json.Marshal(result))); !strings.Contains(got, "Nothing was read or changed") {
		t.Errorf("got %s", got)
	}
}

func TestServeEndsWithItsInput(t *testing.T) {
	if err := Serve(t.Context(), "weather", strings.NewReader(""), io.Discard); err != nil {
		t.Error(err)
	}
}

func TestUnknownServerNamesTheKnownOnes(t *testing.T) {
	err := Serve(t.Context(), "../home", strings.NewReader(""), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "browser, database, forge") {
		t.Errorf("got %v", err)
	}
}

func TestConfigsStartTheExecutableWhateverItsPath(t *testing.T) {
	const executable = `C:\My "PROJECT" é\mcptrim.exe`
	h := build(t, executable)
	read := func(path string) []byte { return must(os.ReadFile(h.Abs(path))) }
	for file, path := range map[string]string{
		"~/.claude.json":                    "mcpServers.forge.command",
		".mcp.json":                         "mcpServers.database.command",
		"~/.config/opencode/opencode.jsonc": "mcp.forge.command.0",
	} {
		data := jsonc.ToJSON(read(file))
		if got := gjson.GetBytes(data, path).Str; !json.Valid(data) || got != executable {
			t.Errorf("%s starts %q", file, got)
		}
	}
	var codex struct {
		Servers  map[string]struct{ Command string } `toml:"mcp_servers"`
		Projects map[string]map[string]string
	}
	if err := toml.Unmarshal(read("~/.codex/config.toml"), &codex); err != nil {
		t.Fatal(err)
	}
	if codex.Servers["forge"].Command != executable || codex.Projects[h.Dir]["trust_level"] != "trusted" {
		t.Errorf("Codex reads %+v", codex)
	}
}

func TestHostLeavesOutSecretsAndRealFolders(t *testing.T) {
	private := []string{"CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "API_TOKEN"}
	for _, name := range append(private, "TERM") {
		t.Setenv(name, t.TempDir())
	}
	h := build(t, "mcptrim")
	for _, name := range private {
		if _, ok := h.LookupEnv(name); ok {
			t.Errorf("%s is passed on", name)
		}
	}
	if h.Getenv("TERM") == "" || h.Getenv("HOME") != h.Home || h.Tilde(h.Dir) != "~/code/shop" {
		t.Errorf("got %+v", h)
	}
}

func TestBuildRefusesAHomeThatExists(t *testing.T) {
	h := build(t, "first")
	if _, err := Build(filepath.Dir(h.Home), "second"); err == nil {
		t.Error("no error")
	}
	if data := must(os.ReadFile(h.Abs(".mcp.json"))); !strings.Contains(string(data), "first") {
		t.Errorf("overwritten with %s", data)
	}
}

func TestTasksCallListedToolsWithTheirRequiredParameters(t *testing.T) {
	required := map[string][]gjson.Result{}
	for _, name := range Names() {
		for _, d := range definitions(t, name) {
			required["mcp__"+name+"__"+gjson.GetBytes(d, "name").Str] = gjson.GetBytes(d, "inputSchema.required").Array()
		}
	}
	for _, task := range tasks() {
		for _, call := range task.calls {
			parameters, listed := required[call.tool]
			missing := slices.ContainsFunc(parameters, func(p gjson.Result) bool { return !gjson.Get(call.input, p.Str).Exists() })
			if listed != strings.HasPrefix(call.tool, "mcp__") || missing || !gjson.Valid(call.input) {
				t.Errorf("bad call: %s %s", call.tool, call.input)
			}
		}
	}
}

func TestTranscriptsAreRecentAndLeaveAServerUncalled(t *testing.T) {
	h := build(t, "mcptrim")
	called := map[string]bool{}
	for _, file := range must(filepath.Glob(h.Abs("~/.claude/projects/*/*.jsonl"))) {
		for line := range strings.Lines(string(must(os.ReadFile(file)))) {
			r := gjson.Parse(line)
			if r.Get("type").Str != "assistant" {
				continue
			}
			if age := time.Since(r.Get("timestamp").Time()); age < 0 || age > 29*24*time.Hour || r.Get("cwd").Str != h.Dir {
				t.Fatalf("out of place: %s", line)
			}
			if parts := strings.Split(r.Get("message.content.0.name").Str, "__"); len(parts) == 3 {
				called[parts[1]] = true
			}
		}
	}
	if got := slices.Sorted(maps.Keys(called)); !slices.Equal(got, []string{"browser", "database", "forge", "wiki"}) {
		t.Errorf("called %v", got)
	}
}
