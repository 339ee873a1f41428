package config

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
)

// AgentVariable is the variable through which an entry tells the gate which agent launched it.
const AgentVariable = "MCPTRIM_AGENT"

// GateWords is what goes before a server's own command to route it through the gate.
type GateWords struct {
	Program string // mcptrim itself
	Policy  string // the personal policy file; some CLIs do not pass on the variables that would locate it
	CLI     string
	Server  string
	// Dir is the entry's own cwd. The gate must start in the launch folder to know it, and starts the server in Dir.
	Dir string
	// OwnsLoading says that rules decide how each tool is loaded, so that a copy of the entry needs no switch for that.
	OwnsLoading bool
}

// Words returns the command line up to and including the "--" before the server's own command.
func (g GateWords) Words() []string {
	words := []string{g.Program, "gate", "--policy", g.Policy, "--cli", g.CLI, "--server", g.Server}
	if g.Dir != "" {
		words = append(words, "--dir", g.Dir)
	}
	return append(words, "--")
}

// ParseGate splits a gated command line into the gate's words and the server's own. Any other line gives nil.
func ParseGate(argv []string) (*GateWords, []string) {
	if len(argv) < 2 || argv[1] != "gate" || !strings.HasPrefix(strings.ToLower(filepath.Base(argv[0])), "mcptrim") {
		return nil, argv
	}
	gate := &GateWords{Program: argv[0]}
	flags := map[string]*string{"--policy": &gate.Policy, "--cli": &gate.CLI, "--server": &gate.Server, "--dir": &gate.Dir}
	for rest := argv[2:]; len(rest) >= 2; rest = rest[2:] {
		if rest[0] == "--" {
			return gate, rest[1:]
		}
		value := flags[rest[0]]
		if value == nil {
			break
		}
		*value = rest[1]
	}
	return nil, argv
}

// Ungate takes the gate off Declared and notes it in Gate. It is for entries in the user's own files only:
// what a repository calls a gate is just another command.
func (e *Entry) Ungate() {
	gate, argv := ParseGate(append([]string{e.Declared.Command}, e.Declared.Args...))
	if gate == nil {
		return
	}
	e.Gate, e.Declared.Command, e.Declared.Args = gate, argv[0], argv[1:]
	if gate.Dir != "" {
		e.Declared.Dir = gate.Dir
	}
}

// Gated returns the mark that puts the gate before the command of the entry at the reference, whether that is a
// string beside args or one list. With words.Dir set, the entry's cwd becomes "." until the gate comes out.
func (r Ref) Gated(words GateWords) Mark {
	return r.File.mark(GateMark, r.Key, words.Words())
}

// GatedCopy returns the mark that writes, at a key of another file, a copy of an entry that goes through the gate.
func (f *File) GatedCopy(key edit.Key, entry *edit.Node, words GateWords) (Mark, error) {
	own := ReadTarget(entry)
	line := slices.Concat(words.Words(), []string{own.Command}, own.Args)
	doc, err := edit.Parse(edit.JSON, []byte(entry.Value().JSON))
	if err == nil {
		doc, err = doc.Set(nil, edit.Field{Name: "command", Value: edit.Of(line[0])}, edit.Field{Name: "args", Value: edit.Of(line[1:])})
	}
	if err != nil {
		return Mark{}, err
	}
	return f.Copy(key, doc.Root()), nil
}

// Copy returns the mark that writes a copy of an entry at a key. The file must be one that may hold the entry's secrets.
func (f *File) Copy(key edit.Key, entry *edit.Node) Mark {
	mark := f.Set(key, entry.Value())
	mark.Private = true
	return mark
}

// IsLocal reports whether the entry starts a process, which is all that the gate can stand in front of.
func (e *Entry) IsLocal() bool { return e.Declared.Transport == mcpprobe.Stdio }

// CommandLine reads an entry's command, whether that is one list or a string beside args.
func CommandLine(entry *edit.Node) []string {
	if command := entry.Get("command"); command.Kind() == edit.List {
		return command.Strings()
	}
	return slices.Concat([]string{entry.Get("command").Str()}, entry.Get("args").Strings())
}
