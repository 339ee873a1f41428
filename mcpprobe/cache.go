package mcpprobe

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"time"

	"mcptrim/internal/atomicfile"
	"mcptrim/mcpprobe/family"
)

// cacheVersion changes with the layout below, and with the way tools are weighed.
const cacheVersion = 1

// Cache keeps catalogs between runs, one private file for each Target.Key. A file is a header line, then fields that
// each start with their length, then a checksum, so that loading copies little and parses no JSON.
type Cache struct{ Dir string }

func (c Cache) path(target Target) string { return filepath.Join(c.Dir, target.Key()+".catalog") }

func cacheHeader() []byte {
	return fmt.Appendf(nil, "mcptrim catalog %d, families %v\n", cacheVersion, family.Version)
}

// Store saves what Probe returned for a target.
func (c Cache) Store(target Target, catalog *Catalog) error {
	out := bytes.NewBuffer(cacheHeader())
	out.Grow(2 * catalog.Bytes())
	number := func(n int) { out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(n))) }
	field := func(s string) { number(len(s)); out.WriteString(s) }
	flag := func(set bool) {
		if set {
			number(1)
		} else {
			number(0)
		}
	}
	field(catalog.ProbedAt.UTC().Format(time.RFC3339Nano))
	field(catalog.ServerName)
	field(catalog.Instructions)
	number(catalog.InstructionTokens)
	flag(catalog.HasResources)
	number(len(catalog.Warnings))
	for _, warning := range catalog.Warnings {
		field(warning)
	}
	number(len(catalog.Tools))
	for i := range catalog.Tools {
		tool := &catalog.Tools[i]
		field(tool.Name)
		field(tool.Description)
		field(tool.Family)
		number(len(tool.Definition))
		out.Write(tool.Definition)
		number(bytes.Index(tool.Definition, tool.InputSchema))
		number(len(tool.InputSchema))
		number(tool.Tokens)
		flag(tool.ReadOnly)
		flag(tool.Destructive)
	}
	return atomicfile.Write(c.path(target), binary.BigEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(out.Bytes())), 0o600)
}

// Load returns the saved catalog of a target, however old. A damaged file, or one from another version, is a miss.
func (c Cache) Load(target Target) (*Catalog, bool) {
	data, err := atomicfile.Read(c.path(target))
	end := len(data) - crc32.Size
	if err != nil || end < 0 || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil, false
	}
	body, current := bytes.CutPrefix(data[:end], cacheHeader())
	if !current {
		return nil, false
	}
	in := fieldReader{rest: body}
	probedAt, err := time.Parse(time.RFC3339Nano, in.text())
	catalog := &Catalog{ProbedAt: probedAt}
	catalog.ServerName = in.text()
	catalog.Instructions = in.text()
	catalog.InstructionTokens = in.number(MaxBytes)
	catalog.HasResources = in.flag()
	for range in.number(len(in.rest)) {
		catalog.Warnings = append(catalog.Warnings, in.text())
	}
	catalog.Tools = make([]Tool, in.number(MaxTools))
	for i := range catalog.Tools {
		tool := &catalog.Tools[i]
		tool.Name = in.text()
		tool.Description = in.text()
		tool.Family = in.text()
		tool.Definition = in.field()
		start := in.number(len(tool.Definition))
		if end := start + in.number(len(tool.Definition)-start); end > start {
			tool.InputSchema = tool.Definition[start:end:end]
		}
		tool.Tokens = in.number(MaxBytes)
		tool.ReadOnly = in.flag()
		tool.Destructive = in.flag()
	}
	if err != nil || in.damaged || len(in.rest) > 0 {
		return nil, false
	}
	return catalog, true
}

// fieldReader reads what Store wrote. Where that is damaged it returns zeros, and remembers.
type fieldReader struct {
	rest    []byte
	damaged bool
}

func (r *fieldReader) number(most int) int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > uint64(most) {
		r.damaged = true
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

func (r *fieldReader) field() []byte {
	length := r.number(len(r.rest))
	if length > len(r.rest) {
		r.damaged = true
		return nil
	}
	field := r.rest[:length:length]
	r.rest = r.rest[length:]
	return field
}

func (r *fieldReader) text() string { return string(r.field()) }

func (r *fieldReader) flag() bool { return r.number(1) == 1 }
