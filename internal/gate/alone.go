package gate

import (
	"context"
	"fmt"
	"io"
	"sync"

	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

// The protocol versions that the gate names when it answers for a server.
const (
	handshakeVersion = "2025-11-25"
	statelessVersion = "2026-07-28"
)

// Fail tells the user, on stderr, and the client, in answer to its handshake, why a server is not started.
func Fail(ctx context.Context, client Client, server string, cause error) Exit {
	why := complain(client, server, fmt.Errorf("not started: %w", cause))
	serveAlone(ctx, client, func(m message) ([]byte, bool) {
		// A client whose server/discover fails tries initialize next, and shows that error.
		return m.refuse(codeInternal, why), m.method != methodDiscover
	})
	return Exit{Code: 1}
}

func complain(client Client, server string, err error) string {
	why := text.Line(fmt.Sprintf("mcptrim gate: %s: %v", server, err))
	fmt.Fprintln(client.Errors, why)
	return why
}

// serveAlone answers requests with no server behind, until the input ends or an answer is the last.
func serveAlone(ctx context.Context, client Client, answer func(message) (response []byte, last bool)) {
	ended, out := make(chan struct{}), &lineWriter{to: client.Out}
	end := sync.OnceFunc(func() { close(ended) })
	go func() {
		defer end()
		_ = copyLines(&lineWriter{to: io.Discard}, client.In, func([]byte) bool { return false }, func(line []byte) []byte {
			var answers [][]byte
			finished := false
			rewriteMessages(line, func(m message) value {
				if m.isRequest() {
					response, last := answer(m)
					answers, finished = append(answers, response), finished || last
				}
				return nil
			})
			if err := out.write(replyLine(line, answers), nil); err != nil || finished {
				end()
			}
			return nil
		})
	}()
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

// answerAsEmpty answers as a server with no tools and no instructions.
func answerAsEmpty(m message, server string) []byte {
	const capabilities = `"capabilities":{"tools":{}}`
	info := fmt.Sprintf(`{"name":%s,"version":"off"}`, mcpprobe.Quote(server))
	uncached := ""
	if m.stateless() {
		// The same entry has tools in another folder.
		uncached = `,"ttlMs":0,"cacheScope":"private"`
	}
	switch m.method {
	case methodInitialize:
		version := m.params.get("protocolVersion")
		if !version.is('"') {
			version = mcpprobe.Quote(handshakeVersion)
		}
		return m.answer(fmt.Sprintf(`"protocolVersion":%s,%s,"serverInfo":%s`, version, capabilities, info))
	case methodDiscover:
		return m.answer(fmt.Sprintf(`"supportedVersions":[%q,%q],%s,"_meta":{"io.modelcontextprotocol/serverInfo":%s}%s`,
			statelessVersion, handshakeVersion, capabilities, info, uncached))
	case methodList:
		return m.answer(`"tools":[]` + uncached)
	case "ping":
		return m.answer("")
	case methodCall:
		return m.refuse(codeBadParams, fmt.Sprintf("The server %s is switched off here by mcptrim.", server))
	}
	return m.refuse(codeNoMethod, "Method not found")
}
