package mockserver

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"
)

// sessions hands out ids for the conversations of one HTTP handler.
type sessions struct {
	mu   sync.Mutex
	byID map[string]*httpSession
}

type httpSession struct {
	*session
	events chan string // for legacy SSE, whose answers go to the open GET
}

func (all *sessions) open(s *Server) (string, *httpSession) {
	all.mu.Lock()
	defer all.mu.Unlock()
	id := "session-" + strconv.Itoa(len(all.byID))
	all.byID[id] = &httpSession{s.newSession(), make(chan string, 16)}
	return id, all.byID[id]
}

func (all *sessions) find(id string) *httpSession {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byID[id]
}

// HTTP serves streamable HTTP, and insists on the session and version headers. With stream, each answer is an event
// stream with CRLF line ends and keep-alive comments, which stays open; without, it is plain JSON.
func (s *Server) HTTP(stream bool) http.Handler {
	all := &sessions{byID: map[string]*httpSession{}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		message, _ := io.ReadAll(r.Body)
		method := gjson.GetBytes(message, "method").Str
		current := all.find(r.Header.Get("Mcp-Session-Id"))
		if method == "initialize" || s.OnlyDiscover {
			var id string
			if id, current = all.open(s); !s.OnlyDiscover {
				w.Header().Set("Mcp-Session-Id", id)
			}
		} else if current == nil || r.Header.Get("Mcp-Protocol-Version") == "" {
			http.Error(w, "missing session or protocol version", http.StatusBadRequest)
			return
		}
		if method == "" || !gjson.GetBytes(message, "id").Exists() {
			current.handle(message, func(string) {})
			w.WriteHeader(http.StatusAccepted)
			return
		}
		if stream {
			startStream(w)
			current.handle(message, func(answer string) { sendEvent(w, "message", answer) })
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Type", "application/json")
		answered := false
		current.handle(message, func(answer string) {
			if !answered {
				fmt.Fprint(w, answer)
			}
			answered = true
		})
		if !answered {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}
	})
}

// SSE serves the legacy transport: a GET opens the stream, and a POST to the same address is refused.
func (s *Server) SSE() http.Handler {
	all := &sessions{byID: map[string]*httpSession{}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if current := all.find(r.URL.Query().Get("session")); current != nil {
			message, _ := io.ReadAll(r.Body)
			current.handle(message, func(answer string) { current.events <- answer })
			w.WriteHeader(http.StatusAccepted)
			return
		}
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		id, current := all.open(s)
		startStream(w)
		sendEvent(w, "endpoint", "?session="+id)
		sendEvent(w, "ping", "still here")
		for {
			select {
			case answer := <-current.events:
				sendEvent(w, "message", answer)
			case <-r.Context().Done():
				return
			}
		}
	})
}

func startStream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, ": keep-alive\r\n\r\n")
	_ = http.NewResponseController(w).Flush()
}

func sendEvent(w http.ResponseWriter, name, data string) {
	fmt.Fprintf(w, "event: %s\r\ndata: %s\r\n\r\n", name, data)
	_ = http.NewResponseController(w).Flush()
}
