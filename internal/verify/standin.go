package verify

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// maxTurns ends a conversation in which the CLI never makes the request that is waited for.
const maxTurns = 200

// standIn is a model API on loopback. It forwards nothing and keeps nothing but the one reading.
type standIn struct {
	listener net.Listener
	server   *http.Server
	// done is closed once there is a reading.
	done chan struct{}

	mu      sync.Mutex
	read    func(*config.Request) (*config.Reading, *config.Call)
	reading *config.Reading
	turns   int
	// foreignKey is set when a request carried a key other than the stand-in's.
	foreignKey bool
}

func listen(ctx context.Context) (*standIn, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	s := &standIn{listener: listener, done: make(chan struct{})}
	s.server = &http.Server{Handler: http.MaxBytesHandler(s, 4*mcpprobe.MaxBytes), ReadHeaderTimeout: time.Minute}
	return s, err
}

func (s *standIn) url() string { return "http://" + s.listener.Addr().String() }

func (s *standIn) serve(read func(*config.Request) (*config.Reading, *config.Call)) {
	s.read = read
	go func() { _ = s.server.Serve(s.listener) }()
}

func (s *standIn) close() {
	s.server.Close()
	s.listener.Close()
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := replierFor(r.URL.Path)
	if reply == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || !gjson.ValidBytes(body) {
		http.Error(w, "the stand-in cannot read this request", http.StatusBadRequest)
		return
	}
	reply(w, s.take(r.Header, body))
}

// take reads a request and decides on the answer.
func (s *standIn) take(header http.Header, body []byte) turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"} {
		if key := header.Get(name); key != "" && !strings.HasSuffix(key, config.StandInKey) {
			s.foreignKey = true
		}
	}
	s.turns++
	t := turn{number: s.turns, model: gjson.GetBytes(body, "model").Str, streamed: gjson.GetBytes(body, "stream").Bool()}
	if s.reading == nil && s.turns <= maxTurns {
		if s.reading, t.call = s.read(config.ParseRequest(body)); s.reading != nil {
			close(s.done)
		}
	}
	return t
}
