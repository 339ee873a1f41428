package gate

import (
	"io"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcptrim/internal/proc"
)

func TestServerThatIsOffIsAnEmptyOneInEitherProtocol(t *testing.T) {
	for _, version := range []string{"2025-06-18", handshakeVersion, statelessVersion} {
		fromClient, toGate := io.Pipe()
		fromGate, toClient := io.Pipe()
		exit := make(chan Exit)
		go func() {
			exit <- Run(t.Context(), Client{In: fromClient, Out: toClient, Errors: io.Discard}, rulesOf(off("")), proc.Spec{Command: "no-such-server"})
		}()
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
			Connect(t.Context(), &mcp.IOTransport{Reader: fromGate, Writer: toGate}, &mcp.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			t.Fatalf("%s: %v", version, err)
		}
		if greeting := session.InitializeResult(); greeting.Instructions != "" || greeting.ProtocolVersion != version {
			t.Errorf("%s: greeting %+v", version, greeting)
		}
		if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) > 0 {
			t.Errorf("%s: tools %v, %v", version, list, err)
		}
		if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "a"}); err == nil {
			t.Errorf("%s: a call went through", version)
		}
		session.Close()
		if got := <-exit; got != (Exit{}) {
			t.Errorf("%s: exit %+v", version, got)
		}
	}
}
