package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

func init() {
	programs["fake-claude"] = func() {
		if err := fakeClaude(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

type fakeTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

// fakeClaude starts the servers in Claude Code's files, and sends the tools that its deny lists let through, up front.
// The words in FAKE make it stray: deaf ignores the lists, wordy adds to descriptions, crash makes no request, and a
// wire name leaves that tool out. It announces neither roots nor elicitation.
func fakeClaude() error {
	if os.Args[1] == "--version" {
		fmt.Println("9.8.7 (Fake)")
		return nil
	}
	own, faults := os.Getenv("CLAUDE_CONFIG_DIR"), strings.Fields(os.Getenv("FAKE"))
	read := func(path ...string) gjson.Result {
		data, _ := os.ReadFile(filepath.Join(path...))
		return gjson.ParseBytes(data)
	}
	servers := []gjson.Result{read(own, ".claude.json").Get("mcpServers"), read(".mcp.json").Get("mcpServers")}
	denied := read(own, "settings.json").Get("permissions.deny").Raw + read(".claude", "settings.local.json").Get("permissions.deny").Raw
	if err := errors.Join(
		os.WriteFile(os.Getenv("WORK")+"/ran", []byte(strings.Join(os.Environ(), "\n")), 0o600),
		os.WriteFile(filepath.Join(own, ".claude.json"), []byte(`{"numStartups":1}`), 0o600),
		os.WriteFile(filepath.Join(own, "history.jsonl"), []byte("{}\n"), 0o600),
	); err != nil {
		return err
	}
	if slices.Contains(faults, "crash") {
		return fmt.Errorf("cannot start with %s", servers[0].Get("@values.#.env").Raw)
	}
	tools := []fakeTool{{"Read", "Reads a file.", []byte("{}")}}
	for _, list := range servers {
		for server, entry := range list.ForEach {
			target := mcpprobe.Target{Transport: mcpprobe.Stdio, Command: entry.Get("command").Str, Inherited: os.Environ()}
			_ = json.Unmarshal([]byte(entry.Get("args").Raw), &target.Args)
			catalog, err := mcpprobe.Probe(context.Background(), target, mcpprobe.Options{Plain: true})
			if err != nil {
				continue
			}
			for _, tool := range catalog.Tools {
				sent := fakeTool{"mcp__" + server.Str + "__" + tool.Name, tool.Description, tool.InputSchema}
				if slices.Contains(faults, "wordy") {
					sent.Description += strings.Repeat(" And more.", 20)
				}
				if !slices.Contains(faults, sent.Name) && (slices.Contains(faults, "deaf") || !strings.Contains(denied, `"`+sent.Name+`"`)) {
					tools = append(tools, sent)
				}
			}
		}
	}
	listed, _ := json.Marshal(tools)
	body := fmt.Appendf(nil, `{"messages":[{"role":"user","content":%q}],"tools":%s}`, os.Args[len(os.Args)-1], listed)
	response, err := http.Post(os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	return response.Body.Close()
}
