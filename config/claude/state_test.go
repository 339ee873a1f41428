package claude

import (
	"encoding/json"
	"strings"
	"testing"

	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/mcpprobe"
)

const twoServers = `{"mcpServers":{"s":{"command":"x"},"s__z":{"command":"y"}}}`

func deny(rules string) string { return `{"permissions":{"deny":[` + rules + `]}}` }

func TestStateFollowsEveryList(t *testing.T) {
	denyA := deny(`"mcp__s__a"`)
	disabled := `{"mcpServers":{"s":{"command":"x"},"s__z":{"command":"y"}},"projects":{"ROOT/repo":{"disabledMcpServers":["s"]}}}`
	for _, c := range []struct {
		name, dir, agent string
		files            lt.Files
		want             string
	}{
		{name: "deny lists add up", files: lt.Files{userJSON: denyA, localJSON: deny(`"mcp__s__b_c"`)}, want: "s/a+ s/b.c+"},
		{name: "allow undoes nothing", files: lt.Files{userJSON: denyA, localJSON: `{"permissions":{"allow":["mcp__s__a"]}}`}, want: "s/a+"},
		{name: "rules that match nothing", files: lt.Files{userJSON: deny(`"mcp__s__b.c","mcp__s__A","mcp__s__?","mcp__s__a(*)"`)}},
		{name: "a server's rule hits a longer name too", files: lt.Files{userJSON: deny(`"mcp__s"`)}, want: "s/+ s/a+ s/b.c+ s__z/ s__z/a"},
		{name: "a tool's rule can be a server's", files: lt.Files{userJSON: deny(`"mcp__s__z"`)}, want: "s__z/+ s__z/a+"},
		{name: "an agent's allow list takes a server's rule exactly", agent: "r", files: lt.Files{userAgent: agentWith("tools: [mcp__s, mcp__s__z]\n")}, want: "s__z/+ s__z/a+"},
		{name: "a glob is not lifted", files: lt.Files{userJSON: deny(`"mcp__s__b*"`)}, want: "s/b.c"},
		{name: "deniedMcpServers takes the whole name", files: lt.Files{userJSON: `{"deniedMcpServers":[{"serverName":"s"}]}`}, want: "s/+ s/a+ s/b.c+"},
		{name: "a denied command is not lifted", files: lt.Files{userJSON: `{"deniedMcpServers":[{"serverCommand":["y"]}]}`}, want: "s__z/ s__z/a"},
		{name: "allowedMcpServers", files: lt.Files{userJSON: `{"allowedMcpServers":[{"serverName":"s"}]}`}, want: "s__z/ s__z/a"},
		{name: "what /mcp switched off", files: lt.Files{stateJSON: disabled}, want: "s/+ s/a+ s/b.c+"},
		{name: "the top's personal file reaches below", dir: "repo/sub", files: lt.Files{localJSON: denyA}, want: "s/a+"},
		{name: "the top's shared file does not", dir: "repo/sub", files: lt.Files{sharedJSON: denyA}},
		{name: "nor does a folder's", dir: "repo/sub/deeper", files: lt.Files{"repo/sub/.claude/settings.local.json": denyA}},
		{name: "a comment voids the file", files: lt.Files{userJSON: "// mine\n" + denyA}},
		{name: "a wrong type voids the file", files: lt.Files{userJSON: `{"model":1,"permissions":{"deny":["mcp__s__a"]}}`}},
		{name: "a byte order mark does not", files: lt.Files{userJSON: "\ufeff" + denyA}, want: "s/a+"},
		{name: "an agent's list knows no globs", agent: "r", files: lt.Files{userAgent: agentWith("disallowedTools: mcp__s__a, mcp__s__b*\n")}, want: "s/a+"},
		{name: "an agent's allow list", agent: "r", files: lt.Files{userAgent: agentWith("tools: [Read, mcp__s__a]\n")}, want: "s/b.c+ s__z/+ s__z/a+"},
		{name: "an agent that names a server gets past the lists", agent: "r", want: "s/b.c+",
			files: lt.Files{stateJSON: disabled, userJSON: denyA, userAgent: agentWith("mcpServers: [s]\ndisallowedTools: [mcp__s__b_c]\n")}},
		{name: "but not past deniedMcpServers", agent: "r", want: "s/+ s/a+ s/b.c+",
			files: lt.Files{userJSON: `{"deniedMcpServers":[{"serverName":"s"}]}`, userAgent: agentWith("mcpServers: [s]\n")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.files[stateJSON] == "" {
				c.files[stateJSON] = twoServers
			}
			lt.Equal(t, lt.Read(t, Adapter{}, c.files, c.dir).Off(c.agent, "s/ s/a s/b.c s__z/ s__z/a"), c.want)
		})
	}
}

func TestWireNames(t *testing.T) {
	for names, want := range map[[2]string]string{
		{"my.srv", "a/b"}: "mcp__my_srv__a_b", {"plugin:pl:db", "A-a"}: "mcp__plugin_pl_db__A-a",
		{"文", "😀"}: "mcp_______", {"claude.ai My  Mail", "a"}: "mcp__claude_ai_My_Mail__a",
	} {
		lt.Equal(t, Adapter{}.WireName(names[0], names[1]), want)
	}
}

// tool reads a definition as a probe would.
func tool(t *testing.T, definition string) *mcpprobe.Tool {
	t.Helper()
	catalog, err := mcpprobe.NewCatalog("", []json.RawMessage{json.RawMessage(definition)})
	if err != nil {
		t.Fatal(err)
	}
	return &catalog.Tools[0]
}

func TestToolsThatAreNeverSent(t *testing.T) {
	const object = `"inputSchema":{"type":"object"}`
	longest := strings.Repeat("a", maxNameLength-len("mcp__s__"))
	for members, rejected := range map[string]bool{
		`"name":"` + longest + `",` + object:                                 false,
		`"name":"` + longest + `a",` + object:                                true,
		`"name":"a","inputSchema":{}`:                                        true,
		`"name":"a","inputSchema":{"type":"object","properties":{"a.b":{}}}`: false,
		`"name":"a","inputSchema":{"type":"object","properties":{"$a":{}}}`:  true,
		`"name":"a","_meta":{"ui":{"visibility":["app"]}},` + object:         true,
		`"name":"a","_meta":{"ui":{"visibility":["app","model"]}},` + object: false,
	} {
		if why := (Adapter{}).Rejects("s", tool(t, "{"+members+"}")); why != "" != rejected {
			t.Errorf("%s: rejected for %q, want %v", members, why, rejected)
		}
	}
}
