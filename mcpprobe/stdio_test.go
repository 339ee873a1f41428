package mcpprobe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcptrim/internal/mockserver"
)

const serveVariable = "MCPPROBE_TEST_SERVE"

func TestMain(m *testing.M) {
	switch os.Getenv(serveVariable) {
	case "":
		os.Exit(m.Run())
	case "flood":
		for chunk := make([]byte, 1<<20); ; {
			if _, err := os.Stdout.Write(chunk); err != nil {
				return
			}
		}
	default:
		os.Exit(mockserver.Main())
	}
}

// mock is a target that runs this test binary as the mock server.
func mock(args ...string) Target {
	self, _ := os.Executable()
	return Target{Transport: Stdio, Command: self, Args: args, Inherited: []string{serveVariable + "=1", "GORACE=atexit_sleep_ms=0"}}
}

func mockListing(t *testing.T, tools ...json.RawMessage) Target {
	var list []string
	for _, tool := range tools {
		list = append(list, string(tool))
	}
	path := filepath.Join(t.TempDir(), "tools.json")
	if err := os.WriteFile(path, []byte(`{"tools":[`+strings.Join(list, ",")+`]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	return mock("@" + path)
}

func mustProbe(t *testing.T, target Target) *Catalog {
	t.Helper()
	catalog, err := Probe(t.Context(), target, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// mustFail returns the error of a probe, which has to hold each of the given texts.
func mustFail(t *testing.T, target Target, wants ...string) error {
	t.Helper()
	_, err := Probe(t.Context(), target, Options{})
	for _, want := range append(wants, "") {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got error %v, want one with %q", err, want)
		}
	}
	return err
}

func names(catalog *Catalog) string {
	var list []string
	for _, tool := range catalog.Tools {
		list = append(list, tool.Name)
	}
	return strings.Join(list, " ")
}

func TestEveryToolIsListedWhateverTheServerGetsWrong(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		flags         []string
		want, warning string
	}{
		"sound":              {nil, "a b c", ""},
		"noise on stdout":    {[]string{"--banner=ready!", "--banner=", `--banner={"level":"info","id":1}`, `--banner={"jsonrpc":`, "--banner=[1]"}, "a b c", ""},
		"flood on stderr":    {[]string{"--stderr-bytes=300000"}, "a b c", ""},
		"pages":              {[]string{"--page-size=1"}, "a b c", ""},
		"empty cursor, real": {[]string{"--page-size=1", "--cursor=empty"}, "a b c", ""},
		"empty cursor, end":  {[]string{"--page-size=2", "--cursor=sloppy"}, "a b c", ""},
		"same page for ever": {[]string{"--cursor=repeat"}, "a b c", "pages repeat"},
		"asks for roots":     {[]string{"--ask=roots/list"}, "a b c", ""},
		"pings":              {[]string{"--ask=ping"}, "a b c", ""},
		"elicits":            {[]string{"--ask=elicitation/create"}, "a b c", ""},
		"asks the unknown":   {[]string{"--ask=no/such"}, "a b c", ""},
		"list changes":       {[]string{"--later=d"}, "a b c d", ""},
		"more for the able":  {[]string{"--for-capable=d"}, "a b c d", ""},
		"no tools method":    {[]string{"--no-tools"}, "", ""},
		"silent on discover": {[]string{"--hang=server/discover"}, "a b c", ""},
		"only discover":      {[]string{"--only-discover", "--page-size=2"}, "a b c", ""},
		"changes, unheard":   {[]string{"--only-discover", "--later=d"}, "a b c d", ""},
		"behind a launcher":  {[]string{"--wrap"}, "a b c", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			catalog := mustProbe(t, mock(append(c.flags, "a", "b", "c")...))
			if warnings := strings.Join(catalog.Warnings, "\n"); names(catalog) != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("got tools %q and warnings %q", names(catalog), warnings)
			}
		})
	}
}

func TestGreetingIsKept(t *testing.T) {
	t.Parallel()
	now := time.Unix(1e9, 0)
	for _, protocol := range []string{"--only-discover=false", "--only-discover"} {
		catalog, err := Probe(t.Context(), mock(protocol, "--name=shop", "--resources", "--instructions=Ask me."), Options{Now: func() time.Time { return now }})
		if err != nil || catalog.ServerName != "shop" || catalog.Instructions != "Ask me." || catalog.InstructionTokens != 3 ||
			!catalog.HasResources || !catalog.ProbedAt.Equal(now) || len(catalog.Tools) != 0 {
			t.Errorf("%s: got %+v, %v", protocol, catalog, err)
		}
	}
}

func TestToolsThatAnEmptyServerAddsLaterAreSeen(t *testing.T) {
	t.Parallel()
	if got := names(mustProbe(t, mock("--later=late"))); got != "late" {
		t.Errorf("got %q", got)
	}
}

func TestEndlessPagesStopAtTheLimit(t *testing.T) {
	t.Parallel()
	catalog := mustProbe(t, mock("--cursor=endless"))
	if len(catalog.Tools) != MaxPages || !strings.Contains(fmt.Sprint(catalog.Warnings), "limit of 2000 pages") {
		t.Errorf("got %d tools and warnings %q", len(catalog.Tools), catalog.Warnings)
	}
}

func TestOddToolsAreListedAsWrittenAndFlagged(t *testing.T) {
	t.Parallel()
	tools := []json.RawMessage{
		[]byte(`{"name":"bool","inputSchema":{"type":"object","properties":{"x":true}},"x-vendor":{"z":1,"a":2}}`),
		[]byte(`{"name":"bare"}`),
		[]byte(`{"name":"union","description":7,"inputSchema":{"type":"object","properties":{"x":{"type":["array","null"]}}}}`),
	}
	catalog := mustProbe(t, mockListing(t, tools...))
	if !slices.EqualFunc(catalog.Tools, tools, func(got Tool, want json.RawMessage) bool { return string(got.Definition) == string(want) }) ||
		!strings.Contains(fmt.Sprint(catalog.Warnings), "server: bool, bare]") {
		t.Errorf("got %+v", catalog)
	}
}

func TestFiveMegabytesOnOneLineAreRead(t *testing.T) {
	t.Parallel()
	tool := mockserver.Described("big", strings.Repeat("word ", 1<<20))
	if got := mustProbe(t, mockListing(t, tool)).Bytes(); got != len(tool) {
		t.Errorf("got %d bytes, want %d", got, len(tool))
	}
}

func TestLimitsAreRefusedByName(t *testing.T) {
	t.Parallel()
	for _, depth := range []int{MaxDepth, 20_000} {
		nested := fmt.Appendf(nil, `{"name":"deep","inputSchema":%s%s}`, strings.Repeat("[", depth), strings.Repeat("]", depth))
		_ = mustFail(t, mockListing(t, nested), "limit of 256 levels")
	}
	_ = mustFail(t, mockListing(t, slices.Repeat([]json.RawMessage{[]byte(`{"name":"a"}`)}, MaxTools+1)...), "limit of 50000 tools")
	flood := mock()
	flood.Env = map[string]string{serveVariable: "flood"}
	_ = mustFail(t, flood, "limit of 64 MiB")
}

func TestFailureGivesItsCause(t *testing.T) {
	t.Parallel()
	_ = mustFail(t, Target{Command: "no-such-server"}, "no-such-server", "not found")
	_ = mustFail(t, mock("--refuse=initialize"), "refused on purpose")
	_ = mustFail(t, mock("--refuse=tools/list"), "list tools", "refused on purpose")
	_ = mustFail(t, mock("--exit=0", "--banner=bye"), "status 0", "\n  bye")
	err := mustFail(t, mock("--exit=3", "--stderr-bytes=300000", "--stderr=\x1b[31mno database\x1b[0m\n    at main.js:1"), "status 3", "\n  no database")
	if len(err.Error()) > 1000 || strings.Contains(err.Error(), "main.js") {
		t.Errorf("the error is not short: %s", err)
	}
}

func TestSilentServerMeetsItsOwnDeadline(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"initialize", "tools/list"} {
		target := mock("--hang=" + method)
		target.Timeout = 300 * time.Millisecond
		if err := mustFail(t, target, "no answer within 300ms"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%v is not a deadline", err)
		}
	}
}

func TestCancelEndsAProbe(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := Probe(ctx, mock("--hang=initialize"), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSecretsOnStderrAreMasked(t *testing.T) {
	t.Parallel()
	target := mock("--exit=1", "--token", "MARKER-flag", "MARKER-word", "--stderr=$@ $REGION $CI_TOKEN")
	target.Env = map[string]string{"REGION": "MARKER-env"}
	target.Inherited = append(target.Inherited, "CI_TOKEN=MARKER-inherited")
	if err := mustFail(t, target, "--token ***"); strings.Contains(err.Error(), "MARKER") {
		t.Errorf("leaked: %v", err)
	}
}

func TestSecretsInTheCatalogAreBlottedAndWeightsStay(t *testing.T) {
	t.Parallel()
	const planted = "MARKER\"q\\é\n-42"
	target := mock("--name=MARKER-name-1", "--instructions=Use $REGION", "--describe=In $REGION for $MODE.", "create_issue")
	target.Env = map[string]string{"REGION": planted, "MODE": "production"}
	catalog := mustProbe(t, target)
	unmasked, _ := NewCatalog("Use "+planted, []json.RawMessage{mockserver.Described("create_issue", "In "+planted+" for production.")})
	report, err := json.Marshal(catalog.Report())
	if err != nil || strings.Contains(string(report)+catalog.Tools[0].Description, "MARKER") {
		t.Errorf("leaked or broken: %s, %v", report, err)
	}
	if catalog.Bytes() != unmasked.Bytes() || catalog.Tokens() != unmasked.Tokens() || catalog.InstructionTokens != unmasked.InstructionTokens ||
		QuotedLen(catalog.Instructions) != QuotedLen(unmasked.Instructions) {
		t.Errorf("weights changed: %s", report)
	}
	if names(catalog) != "create_issue" || !strings.HasSuffix(catalog.Tools[0].Description, "* for production.") {
		t.Errorf("too much is hidden: %s", report)
	}
}
