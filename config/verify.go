package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mcptrim/config/edit"
)

// What a CLI is given in place of the user's own.
const (
	TrialPrompt = "Reply OK to this check by mcptrim."
	// AgentPrompt is the task with which the stand-in has a CLI start a subagent.
	AgentPrompt  = "Reply OK as the agent that mcptrim checks."
	StandInKey   = "mcptrim-stand-in-key"
	StandInModel = "stand-in"
)

// Verifier is the part of a view with which its CLI is run for one prompt against a stand-in for the model API.
type Verifier interface {
	// Hooks returns the places where the repository defines what such a launch may run, apart from servers.
	Hooks() []Ref
	// Aim says how to launch the CLI, or why it cannot be kept from a real model API.
	Aim(trial Trial) (*Launch, error)
}

// Trial is one run against the stand-in.
type Trial struct {
	URL string // the stand-in's, with no path
	// Scratch is an empty private folder that is removed afterwards.
	Scratch string
	Agent   string
	// Wait is how long the CLI should wait for its servers.
	Wait time.Duration
}

// Launch is how to start a CLI so that it asks the stand-in and leaves the user's files alone.
type Launch struct {
	Args []string
	// Env is laid over the user's environment. An empty value takes a variable out.
	Env map[string]string
	// Copies are made first, and then Files are written, both below the scratch folder.
	Copies []Copy
	Files  map[string][]byte
	// Stamps are keys that the CLI adds to files which it cannot be kept from. They are taken out again.
	Stamps []Ref
	// Litter lists paths that the CLI may make. Those that are new are removed again.
	Litter []string

	// Read is given each request in turn, until it returns a Reading. Before that it may have the model call a tool.
	Read func(*Request) (*Reading, *Call)
	// TolerancePercent is how far the weight shown may be from the weight sent.
	TolerancePercent int
	// Unchecked says, by server, why this launch cannot show what an ordinary one sends.
	Unchecked map[string]string
}

// Copy gives a CLI a throwaway version of a file or of its own folder.
type Copy struct {
	From, To string
	// Omit has patterns, separated by spaces, for the paths below From that hold sign-ins, history or caches.
	Omit string
}

// Call is a tool call by the stand-in.
type Call struct {
	Tool string
	// Input is a JSON object, or with Script set, the text for a tool that takes no JSON.
	Input  string
	Script bool
}

// Reading is what a CLI gave the model.
type Reading struct {
	// Tools may include the CLI's own.
	Tools []Arrival
	// Overhead returns the bytes of a server's headings and instructions, given the instructions that it has.
	Overhead func(server, instructions string) int
	// Unweighed says why the bytes are not those of an ordinary request.
	Unweighed string
}

// Setting is a value for a key, whose parts are joined by dots.
type Setting struct {
	Key   string
	Value any
}

// With returns the text of a JSON file with some values set. Its other bytes stay, and so does what a CLI makes of them.
func (f *File) With(settings ...Setting) ([]byte, error) {
	doc, err := f.Doc, f.Err
	if !f.Exists() {
		doc, err = edit.Parse(edit.JSON, []byte("{}"))
	}
	for _, setting := range settings {
		if key := strings.Split(setting.Key, "."); err == nil {
			doc, err = doc.Set(key[:len(key)-1], edit.Field{Name: key[len(key)-1], Value: edit.Of(setting.Value)})
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return doc.Bytes(), nil
}

// NoProxy returns a list of hosts that are reached without a proxy: those of the given lists, and the stand-in's.
func NoProxy(lists ...string) string {
	if slices.Contains(lists, "*") {
		return "*"
	}
	return strings.Join(append(slices.DeleteFunc(lists, func(list string) bool { return list == "" }), "127.0.0.1"), ",")
}
