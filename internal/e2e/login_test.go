package e2e

import (
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"mcptrim/internal/mockserver"
)

func init() {
	// `oauth-server NAME` starts a server that asks for a sign-in, and puts its URL in the variable NAME.
	commands["oauth-server"] = func(ts *testscript.TestScript, _ bool, args []string) {
		tools := &mockserver.Server{Tools: mockserver.Tools("list_issues", "create_issue")}
		server := httptest.NewServer(new(mockserver.OAuth).Protect(tools.HTTP(false)))
		ts.Defer(server.Close)
		ts.Setenv(args[0], server.URL+"/mcp")
	}
	programs["mock-browser"] = func() {
		response, err := http.Get(os.Args[1])
		if err != nil {
			log.Fatal(err)
		}
		response.Body.Close()
	}
}
