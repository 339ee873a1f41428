package secret

import (
	"strings"
	"testing"
)

// Fixtures are joined at run time, so that no scanner takes them for real keys.
var issuedKey = "gh" + "p_" + strings.Repeat("Ab", 18)

func TestCommandShowsWhatRunsAndHidesValues(t *testing.T) {
	for line, want := range map[string]string{
		"npx|-y|@acme/db@1.2|--region|MARKER|MARKER|--key=MARKER|--ro":     "npx -y @acme/db@1.2 --region *** *** --key=*** --ro",
		"uvx|--from|git+https://MARKER@git.example/a/b|tool-b|marker":      "uvx --from git+https://***@git.example/a/b tool-b ***",
		"uvx|db-tool==2.0|marker":                                          "uvx db-tool==2.0 ***",
		"uv|--directory|/srv/db|run|main.py|MARKER":                        "uv --directory /srv/db run main.py ***",
		"python3.12|-m|db_server|-pMARKER|-k|-MARKER":                      "python3.12 -m db_server -p*** -k -M***",
		"docker|run|-i|--rm|-e|KEY|-e|A=MARKER|acme/db:1|stdio|MARKER":     "docker run -i --rm -e KEY -e A=*** acme/db:1 stdio ***",
		"env|A=MARKER|node|s.js|MARKER":                                    "env A=*** node s.js ***",
		"cmd|/c|npx.cmd|-y|db|MARKER":                                      "cmd /c npx.cmd -y db ***",
		"serve|/home/me/notes|.|/tmp/MARKER|--token|./marker|--pass=mcp":   "serve /home/me/notes . /tmp/*** --token *** --pass=***",
		"npx|mcp-remote|https://a.example/mcp?k=MARKER|-H|X-A: MARKER":     "npx mcp-remote 'https://a.example/mcp?k=***' -H 'X-A: ***'",
		"serve|postgres://me:MARKER@db/shop|TUFSS0VS==|A=MARKER=":          "serve postgres://***@db/shop *** ***",
		"sh|-c|A=MARKER db --key 'a MARKER' && rm -rf ~/x; $(curl MARKER)": "sh -c 'A=*** db --key *** && rm -rf ~/x; $(curl ***)'",
		"sh|-c|echo MARKER >&2; exec db MARKER":                            "sh -c 'echo *** >&2; exec db ***'",
		"npx -y db --key MARKER":                                           "'npx -y db --key ***'",
		"npx|" + issuedKey:                                                 "npx ***",
		"evil\x1b[2J":                                                      `'evil\x1b[2J'`,
	} {
		words := strings.Split(line, "|")
		if got := Command(words[0], words[1:]); got != want {
			t.Errorf("%q\n got %s\nwant %s", words, got, want)
		}
		var values Values
		values.AddCommand(words)
		if masked := values.Mask(strings.Join(words, " ")); strings.Contains(masked, "MARKER") {
			t.Errorf("an echo of the command leaks: %s", masked)
		}
	}
}

func TestURLKeepsHostAndPlainPath(t *testing.T) {
	for raw, want := range map[string]string{
		"https://mcp.example.com:8443/v1/my-team/mcp":   "https://mcp.example.com:8443/v1/my-team/mcp",
		"http://[::1]:80/s/Zm9vYmFy99/sse?a=1&MARKER#x": "http://[::1]:80/s/***/sse?a=***&***#***",
		"https://me:pa/ss#w@rd@host/mcp":                "https://***@host/mcp",
		"https://host/@team/mcp?to=me@example.com":      "https://host/***/mcp?to=***",
		"https://host/a/secret-word/mcp?q=YQ==":         "https://host/a/***/mcp?q=***",
		"":                                              "",
	} {
		if got := URL(raw); got != want {
			t.Errorf("%s\n got %s\nwant %s", raw, got, want)
		}
	}
}

func TestLikelyTellsSecretsFromSettings(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true: {
			{"GITHUB_TOKEN", "x"}, {"apiKey", "abc"}, {"X-Api-Key", "abc"}, {"--password", "hunter"}, {"MYSQL_PWD", "a"},
			{"Authorization", "Bearer abc"}, {"KEY", "${KEY:-fallback}"}, {"", issuedKey}, {"ID", "3f9a1c7e5b2d8f4a6c0e9b1d"},
			{"DB", "postgres://me:pw@db/shop"}, {"", "https://a.example/mcp?api_key=abc"}, {"", "--token=abc"},
			{"HEADERS", `{"Authorization":"Bearer abc-123"}`}, {"", "Server=db;Password=hunter"}, {"", "Authorization: Bearer abc"},
		},
		false: {
			{"Authorization", "Bearer ${KEY}"}, {"TOKEN", "$TOKEN"}, {"TOKEN", "{env:TOKEN}"}, {"TOKEN", ""}, {"USE_AUTH", "true"},
			{"TOKEN_FILE", "/run/token"}, {"MAX_TOKENS", "4096"}, {"PATH", "/usr/bin"}, {"PWD", "/home"}, {"AUTHOR", "me"}, {"KEYBOARD", "us"},
			{"API_URL", "https://a.example/api/v4"}, {"DB", "postgres://me:${PW}@db/shop"}, {"", "@acme/secret-store@1.2.3"},
			{"", "/srv/auth/server.js"}, {"", "--token"}, {"", "Authorization: Bearer ${KEY}"},
		},
	} {
		for _, pair := range pairs {
			if Likely(pair[0], pair[1]) != want {
				t.Errorf("Likely(%q, %q) is not %t", pair[0], pair[1], want)
			}
		}
	}
}

func TestMaskFindsPartsAndEncodingsOfValues(t *testing.T) {
	var values Values
	folder := t.TempDir()
	values.Add("Authorization", "Bearer abcd")
	values.Add("HEADERS", `{"X-Team":"team-0042"}`)
	values.Add("A", `p@ss "word"`)
	values.Add("B", "one-two")
	values.Add("C", "two-three")
	values.Add("SHORT", "x")
	values.Add("ROOT", folder)
	values.AddURL("https://me:s%40cret@host/mcp")
	values.AddEnviron([]string{"CI_TOKEN=inherited", "LANG=english"})
	got := values.Mask(`abcd, team-0042, p%40ss+%22word%22, p@ss \"word\", one-two-three, s@cret, inherited, ` + issuedKey + `; x english ` + folder)
	if want := strings.Repeat("***, ", 7) + "***; x english " + folder; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestOrdinaryWordsAreNotBlottedFromContent(t *testing.T) {
	var values Values
	for name, value := range map[string]string{"MODE": "production", "SETS": "issues,repositories", "URL": "https://a.example/api/v4", "KEY": "sunshine", "ID": "abc-12345"} {
		values.Add(name, value)
	}
	got := Blot("production repositories https://a.example/api/v4 sunshine abc-12345", values.Distinct())
	if want := "production repositories https://a.example/api/v4 ******** *********"; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzMaskingNeverPanics(f *testing.F) {
	f.Add("sh", "-c", `a "b c" | d --e=https://f:g@h/i?j`)
	f.Fuzz(func(t *testing.T, a, b, c string) {
		var values Values
		values.AddCommand([]string{a, b, c})
		values.AddURL(c)
		Likely(a, values.Mask(URL(c)))
		if got := Words([]string{a, b, c}); len(got) != 3 {
			t.Errorf("got %q", got)
		}
	})
}

func TestWindowsPathsShowAsOthersDo(t *testing.T) {
	got := strings.Join(Words([]string{`C:\nodejs\npx.cmd`, "files", `D:\work\shop`, `..\docs\3f9a1c7e5b2d8f4a6c0e`, "--token", `C:\x`}), " ")
	if want := `C:\nodejs\npx.cmd files D:\work\shop ..\docs\*** --token ***`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSettingsOfOrdinaryWordsStayInContentButNotInMessages(t *testing.T) {
	var values Values
	values.Add("TOOLSETS", "merge_requests,issue-boards")
	values.Add("PASSWORD", "purple_monkey")
	values.Add("REGION", "my-secret-place")
	values.Add("TEAM", "blue-team-42")
	const said = "merge_requests,issue-boards purple_monkey my-secret-place blue-team-42"
	if got, want := Blot(said, values.Distinct()), "merge_requests,issue-boards ************* *************** ************"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := values.Mask(said); got != "*** *** *** ***" {
		t.Errorf("got %q", got)
	}
}
