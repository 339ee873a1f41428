package gemini

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/mcpprobe"
)

const (
	agentFile  = "home/.gemini/agents/r.md"
	policyFile = "home/.gemini/policies/p.toml"
)

// user returns settings with the servers git and git_hub, and more members for git's entry and for the file.
func user(entry, rest string) string {
	return `{"mcpServers":{"git":{"command":"x"` + entry + `},"git_hub":{"command":"x"}}` + rest + `}`
}

func agentWith(lines string) string {
	return "---\nname: r\ndescription: d\n" + lines + "---\nPrompt\n"
}

func deny(lines string) string { return "[[rule]]\ndecision = \"deny\"\n" + lines + "\n" }

func TestStateFollowsEveryList(t *testing.T) {
	for _, c := range []struct {
		name, agent string
		files       lt.Files
		want        string
	}{
		{name: "excludeTools beats includeTools", files: lt.Files{userFile: user(`,"includeTools":["a","b(x)"],"excludeTools":["a"]`, "")}, want: "git/a+ git/0later0"},
		{name: "tools.exclude adds up", want: "git/a+ git_hub/a+",
			files: lt.Files{userFile: user("", `,"tools":{"exclude":["mcp_git_a"]}`), projectFile: `{"tools":{"exclude":["mcp_git_hub_a"]}}`}},
		{name: "a bare name hits every server", files: lt.Files{projectFile: `{"tools":{"exclude":["a"]}}`}, want: "git/a git_hub/a"},
		{name: "a wildcard hits one server", files: lt.Files{projectFile: `{"tools":{"exclude":["mcp_git_*"]}}`}, want: "git/a git/b git/0later0"},
		{name: "an administrator's list is not lifted", files: lt.Files{"etc/settings.json": `{"tools":{"exclude":["mcp_git_a"]}}`}, want: "git/a"},
		{name: "an extension's list", files: lt.Files{manifest: `{"name":"x","excludeTools":["mcp_git_b"]}`}, want: "git/b"},
		{name: "mcp.excluded", files: lt.Files{projectFile: `{"mcp":{"excluded":["git_hub"]}}`}, want: "git_hub/+ git_hub/a+"},
		{name: "mcp.allowed intersects", want: "git_hub/+ git_hub/a+",
			files: lt.Files{userFile: user("", `,"mcp":{"allowed":["git","git_hub"]}`), projectFile: `{"mcp":{"allowed":["GIT"]}}`}},
		{name: "an empty mcp.allowed restricts nothing", files: lt.Files{projectFile: `{"mcp":{"allowed":[]}}`}},
		{name: "the enablement file", files: lt.Files{"home/.gemini/mcp-server-enablement.json": `{"git_hub":{"enabled":false},"git":{"enabled":true}}`}, want: "git_hub/+ git_hub/a+"},
		{name: "tools.core leaves only trusted servers", files: lt.Files{userFile: user(`,"trust":true`, `,"tools":{"core":["mcp_git_a"]}`)}, want: "git/b git/0later0 git_hub/a"},
		{name: "a policy", files: lt.Files{policyFile: deny("mcpName = \"git\"\ntoolName = [\"b\"]\npriority = 100")}, want: "git/b"},
		{name: "trust outranks a weak policy", want: "git/b", files: lt.Files{userFile: user(`,"trust":true`, ""),
			policyFile: deny("toolName = \"mcp_git_a\"\npriority = 100") + deny("toolName = \"mcp_git_b\"\npriority = 999")}},
		{name: "policies that hide nothing", files: lt.Files{"repo/.gemini/policies/p.toml": deny("toolName = \"*\"\npriority = 999"),
			policyFile: deny("toolName = \"*\"\npriority = 9\nsubagent = \"r\"") + deny("toolName = \"*\"\npriority = 9\nargsPattern = \"x\"") +
				deny("toolName = \"*\"\npriority = 9\nmodes = [\"plan\"]")}},
		{name: "a distrusted folder", files: lt.Files{"home/.gemini/trustedFolders.json": `{"ROOT":"DO_NOT_TRUST"}`}, want: "git/ git/a git/b git/0later0 git_hub/ git_hub/a"},
		{name: "an agent's wildcard", agent: "r", files: lt.Files{agentFile: agentWith("tools: [\"mcp_git_*\"]\n")}, want: "git_hub/ git_hub/a"},
		{name: "an agent's names", agent: "r", files: lt.Files{agentFile: agentWith("tools: [mcp_git_hub_a]\n")}, want: "git/ git/a git/b git/0later0"},
		{name: "an agent's twin", agent: "r", want: "git/b+", files: lt.Files{projectFile: `{"mcp":{"excluded":["git"]}}`,
			agentFile: agentWith("mcp_servers:\n  mcp_git:\n    command: x\n    exclude_tools: [b]\n")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.files[userFile] == "" {
				c.files[userFile] = user("", "")
			}
			lt.Equal(t, lt.Read(t, Adapter{}, c.files, "").Off(c.agent, "git/ git/a git/b git/0later0 git_hub/ git_hub/a"), c.want)
		})
	}
}

func TestAgentWithAnInvalidNameIsReported(t *testing.T) {
	setup := lt.Read(t, Adapter{}, lt.Files{agentFile: agentWith("tools: [\"mcp_git_hub_*\"]\n")}, "").Setup()
	lt.Equal(t, [2]int{len(setup.Agents), len(setup.Problems)}, [2]int{1, 1})
}

func TestWireNames(t *testing.T) {
	for names, want := range map[[2]string]string{
		{"my.srv", "a/b:c"}: "mcp_my.srv_a_b:c", {"mcp_fx", "a"}: "mcp_fx_a", {"mcp", "a"}: "mcp_a", {"文", "😀"}: "mcp_____",
		{"s", strings.Repeat("a", 30) + strings.Repeat("b", 30)}: "mcp_s_" + strings.Repeat("a", 24) + "..." + strings.Repeat("b", 30),
	} {
		lt.Equal(t, Adapter{}.WireName(names[0], names[1]), want)
	}
}

func TestWeightIsThatOfTheRewrittenDeclaration(t *testing.T) {
	wait := `"wait_for_previous":"` + strings.Repeat("x", waitParameterBytes-len(`,"wait_for_previous":""`)) + `"`
	w := lt.Read(t, Adapter{}, lt.Files{userFile: oneServer}, "")
	for listed, sent := range map[string]string{
		`{"type":"object","properties":{"a":{"type":["string","null"]}}}`: `{"type":"object","properties":{"a":{"type":"string","nullable":true},` + wait + `}}`,
		`{"type":"object","properties":{}}`:                               `{"type":"object","properties":{` + wait + `}}`,
		`{"type":"object"}`:                                               `{"type":"object","properties":{` + wait + `}}`,
		`{"anyOf":[{"type":["string","number","null"]}]}`:                 `{"anyOf":[{"type":["string","number","null"]}]}`,
	} {
		tool := &mcpprobe.Tool{Name: "t", Description: "a\n\"é\"", InputSchema: json.RawMessage(listed)}
		load := w.Weigh("", []config.Offer{{Entry: w.Entry("db"), Catalog: &mcpprobe.Catalog{}, Tools: []*mcpprobe.Tool{tool}}})
		lt.Equal(t, load.Servers[0].Tools[0], config.Sent{EveryRequest: len(`,{"name":"mcp_db_t","description":"a\n\"é\"","parametersJsonSchema":` + sent + `}`)})
	}
}

func TestInstructionsWeighEvenWithNoToolOn(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{userFile: oneServer}, "")
	load := w.Weigh("", []config.Offer{{Entry: w.Entry("db"), Catalog: &mcpprobe.Catalog{Instructions: "a\nb", HasResources: true}}})
	lt.Equal(t, [2]int{load.Servers[0].OverheadBytes, load.SharedBytes}, [2]int{instructionsFrameBytes + len(`dba\nb`), resourceToolsBytes})
}

func BenchmarkStateOf5000Tools(b *testing.B) {
	tools, excluded := make([]string, 5000), make([]string, 2500)
	for i := range tools {
		tools[i] = fmt.Sprint("tool_", i)
		excluded[i/2] = `"mcp_git_` + tools[i] + `"`
	}
	w := lt.Read(b, Adapter{}, lt.Files{userFile: user("", `,"tools":{"exclude":[`+strings.Join(excluded, ",")+`]}`)}, "")
	entry := w.Entry("git")
	for b.Loop() {
		for _, tool := range tools {
			w.State("", entry, tool)
		}
	}
}
