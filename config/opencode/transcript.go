package opencode

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite" // the driver

	"mcptrim/config"
	"mcptrim/config/transcript"
	"mcptrim/internal/host"
)

// databases returns the files that OpenCode keeps its history in; each release channel has its own.
func databases(h host.Host) []string {
	dir := filepath.Join(h.PathFrom("XDG_DATA_HOME", ".local", "share"), "opencode")
	names, _ := fs.Glob(os.DirFS(dir), "opencode*.db")
	if name := h.Getenv("OPENCODE_DB"); name != "" {
		names = []string{name}
	}
	var paths []string
	for _, path := range names {
		path = config.Join(dir, path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

// Transcripts lists the conversations and subagents in OpenCode's databases.
func (Adapter) Transcripts(h host.Host) ([]transcript.Source, error) {
	var sources []transcript.Source
	var problems []error
	for _, path := range databases(h) {
		const query = `SELECT s.id, s.directory, count(*), max(m.time_updated)
			FROM session s JOIN message m ON m.session_id = s.id GROUP BY s.id`
		problems = append(problems, eachRow(path, query, nil, func(rows *sql.Rows) error {
			source := transcript.Source{Path: path}
			err := rows.Scan(&source.Key, &source.Dir, &source.Size, &source.Modified)
			sources = append(sources, source)
			return err
		}))
	}
	return sources, errors.Join(problems...)
}

// SplitWireName never guesses: SERVER_TOOL looks like the name of a built-in or a plugin's tool.
func (Adapter) SplitWireName(string) (server, tool string, ok bool) { return "", "", false }

// ReadTranscript reads one conversation or subagent.
func (Adapter) ReadTranscript(source transcript.Source, b *transcript.Builder) error {
	const query = `WITH RECURSIVE up(id, parent) AS (
			SELECT id, parent_id FROM session WHERE id = ?1
			UNION SELECT s.id, s.parent_id FROM session s JOIN up ON s.id = up.parent)
		SELECT coalesce((SELECT id FROM up WHERE parent IS NULL), ?1), m.id, m.time_created, m.data, coalesce(p.data, '{}')
		FROM message m LEFT JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ?1 ORDER BY m.time_created, m.id, p.id`
	current, request := "", -1
	return eachRow(source.Path, query, []any{source.Key}, func(rows *sql.Rows) error {
		var root, id, message, part string
		var created int64
		if err := rows.Scan(&root, &id, &created, &message, &part); err != nil {
			return err
		}
		if !gjson.Valid(message) || !gjson.Valid(part) {
			b.Damaged++
			return nil
		}
		if id != current {
			b.Place(root, "")
			agent := ""
			if root != source.Key {
				agent = source.Key
			}
			current, request = id, readMessage(gjson.Parse(message), id, created, agent, b)
		}
		if request >= 0 {
			readPart(gjson.Parse(part), request, b)
		}
		return nil
	})
}

// readMessage returns the index of the request that a message records, or -1.
func readMessage(message gjson.Result, id string, created int64, agent string, b *transcript.Builder) int {
	if message.Get("role").Str != "assistant" {
		b.Prompted()
		return -1
	}
	tokens := message.Get("tokens")
	// A fork gives its copies new ids, and keeps their times.
	if times := message.Get("time"); times.Get("completed").Exists() {
		id = times.Raw + tokens.Raw
	}
	index := b.AddRequest(transcript.Request{
		Event: transcript.Event{ID: transcript.Hash(id), Time: created}, Model: message.Get("modelID").Str, Agent: agent,
		Plain: transcript.Int(tokens, "input"), CacheRead: transcript.Int(tokens, "cache.read"), CacheWrite: transcript.Int(tokens, "cache.write"),
		Output: transcript.Int(tokens, "output") + transcript.Int(tokens, "reasoning"),
	})
	if message.Get("summary").Type == gjson.True {
		b.Compacted(agent)
	}
	return index
}

func readPart(part gjson.Result, request int, b *transcript.Builder) {
	if part.Get("type").Str != "tool" {
		return
	}
	event := b.Requests[request].Event
	event.ID += transcript.Hash(part.Get("callID").Str)
	call := transcript.Call{Event: event, Name: transcript.Name{Tool: part.Get("tool").Str}, Request: request}
	b.AddCall(event.ID, call, []byte(part.Get("state.input").Raw))
	b.SetResult(event.ID, transcript.Measure(part.Get("[state.output,state.error]")))
}

// eachRow runs a query on a database that it opens for reading only.
func eachRow(path, query string, args []any, visit func(*sql.Rows) error) error {
	options := "mode=ro&_pragma=busy_timeout(2000)"
	if _, err := os.Stat(path + "-wal"); err != nil {
		// Nobody has it open, and SQLite would otherwise leave its two side files in the user's folder.
		options += "&immutable=1"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	defer db.Close()
	rows, err := db.Query(query, args...)
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	if err = errors.Join(err, rows.Err()); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return nil
}
