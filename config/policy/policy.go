// Package policy reads and edits the files that hold rules: the user's own, and the one a repository may commit.
package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// SharedName is the name of the committable policy file at the top of a project.
const SharedName = ".mcptrim.json"

const version = 1

// Limits on one list of rules. Every folder is planned for each CLI.
const (
	MaxRules   = 20_000
	MaxFolders = 1_000
)

// PersonalPath returns where the user's own policy lives.
func PersonalPath(h host.Host) string { return filepath.Join(h.ConfigDir(), "policy.json") }

// File is one policy file. Its rules have absolute paths.
type File struct {
	Source   *config.File
	Rules    []scopes.Rule
	Families map[string]Grouping
	// Presets are named sets of rules, with no scope of their own.
	Presets map[string][]scopes.Rule

	// place is the top of the checkout that a shared file speaks for; nil in the personal file.
	place *config.Place
	nodes func() map[scopes.Slot]*edit.Node
}

// Policy is the personal file, and the shared file of any project that is asked about.
type Policy struct {
	Personal *File
	files    *config.Files
	shared   sync.Map // the folder of the file, and the top of the checkout → *File
}

// Load reads the personal policy at a path. A missing or empty file has no rules.
func Load(files *config.Files, path string) (*Policy, error) {
	personal := &File{Source: files.Load(path)}
	if err := personal.read(files); err != nil {
		return nil, err
	}
	return &Policy{Personal: personal, files: files}, nil
}

// Stored reports whether the file exists and says anything at all.
func (f *File) Stored() bool { return f.Source.Get("version").Exists() }

// Shared returns the shared file at the top of a place's own checkout, which need not exist.
func (p *Policy) Shared(at config.Place) (*File, error) {
	return p.sharedIn(at.Top(), at)
}

func (p *Policy) sharedIn(dir string, at config.Place) (*File, error) {
	at.Dir = at.Top()
	key := [2]string{dir, at.Dir}
	if file, ok := p.shared.Load(key); ok {
		return file.(*File), nil
	}
	file := &File{Source: p.files.Load(filepath.Join(dir, SharedName)), place: &at}
	if err := file.read(p.files); err != nil {
		return nil, err
	}
	p.shared.Store(key, file)
	return file, nil
}

// FilesAt returns the personal file and the shared one that holds at a place.
// A worktree with no shared file of its own follows the main checkout's, which may not be committed yet.
func (p *Policy) FilesAt(at config.Place) ([]*File, error) {
	shared, err := p.Shared(at)
	if err == nil && !shared.Source.Exists() && at.Project != at.Top() {
		shared, err = p.sharedIn(at.Project, at)
	}
	return []*File{p.Personal, shared}, err
}

// RulesAt returns all personal rules and the shared ones of a place. The caller must not change them.
func (p *Policy) RulesAt(at config.Place) ([]scopes.Rule, error) {
	files, err := p.FilesAt(at)
	if err != nil {
		return nil, err
	}
	if len(files[1].Rules) == 0 {
		return files[0].Rules, nil
	}
	return slices.Concat(files[0].Rules, files[1].Rules), nil
}

// Where finds a rule in the files that hold at a place.
func (p *Policy) Where(at config.Place, rule *scopes.Rule) config.Ref {
	files, _ := p.FilesAt(at)
	for _, file := range files {
		if file == nil || rule.Shared != (file.place != nil) {
			continue
		}
		if node := file.nodes()[rule.Slot()]; node != nil {
			return config.Ref{File: file.Source, Key: rulesKey(), Node: node}
		}
	}
	return config.Ref{}
}

// indexRules finds the first rule of each slot.
func (f *File) indexRules() map[scopes.Slot]*edit.Node {
	nodes, items := map[scopes.Slot]*edit.Node{}, f.Source.Get("rules").Items()
	for i, rule := range slices.Backward(f.Rules) {
		nodes[rule.Slot()] = items[i]
	}
	return nodes
}

func rulesKey() edit.Key { return edit.Key{"rules"} }

// Error is a policy file that cannot be used as it stands.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

func (f *File) fault(at *edit.Node, format string, args ...any) error {
	return &Error{f.Source.Path, at.Line(), fmt.Sprintf(format, args...)}
}

func (f *File) read(files *config.Files) error {
	f.nodes = sync.OnceValue(f.indexRules)
	if f.Source.Err != nil {
		problem := f.Source.Problem()
		return &Error{problem.File, problem.Line, problem.Message}
	}
	root := f.Source.Get()
	if root.Exists() && root.Kind() != edit.Object {
		return f.fault(root, "a policy is a JSON object")
	}
	if len(root.Members()) == 0 {
		return nil
	}
	if found := root.Get("version"); found.Kind() != edit.Number || found.Float() < version {
		return f.fault(found, `it needs "version": %d`, version)
	} else if found.Float() > version {
		return f.fault(found, "version %s is from a newer mcptrim; upgrade to read it", found.Str())
	}
	if twice := root.Duplicates(); len(twice) > 0 {
		return f.fault(root.Get(twice[0]), "%q appears twice; join the two", twice[0])
	}
	for _, member := range root.Members() {
		var err error
		switch member.Name {
		case "$schema", "version":
		case "rules":
			f.Rules, err = f.readRules(member.Node, func(rule *scopes.Rule) error { return f.locate(files, rule) })
		case "families":
			err = decodeStrictly(member.Node, &f.Families)
		case "presets":
			err = f.readPresets(member.Node)
		default:
			err = errors.New("no such key; a policy has version, rules, families and presets")
		}
		if _, placed := errors.AsType[*Error](err); placed {
			return err
		} else if err != nil {
			return f.fault(member.Node, "%q: %v", member.Name, err)
		}
	}
	return nil
}

func (f *File) readPresets(node *edit.Node) (err error) {
	if node.Kind() != edit.Object {
		return errors.New("it must be an object of lists of rules")
	}
	f.Presets = map[string][]scopes.Rule{}
	for _, preset := range node.Members() {
		f.Presets[preset.Name], err = f.readRules(preset.Node, func(rule *scopes.Rule) error {
			rule.Scope, rule.Path, rule.Agent = scopes.Global, "", ""
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) readRules(list *edit.Node, settle func(*scopes.Rule) error) ([]scopes.Rule, error) {
	if list.Kind() != edit.List {
		return nil, f.fault(list, "rules go in a list")
	}
	if len(list.Items()) > MaxRules {
		return nil, f.fault(list, "there are more than the limit of %d rules", MaxRules)
	}
	rules, folders := make([]scopes.Rule, len(list.Items())), map[string]bool{}
	for i, item := range list.Items() {
		rule := &rules[i]
		if f.place != nil {
			rule.Scope, rule.Shared = scopes.Project, true
		}
		err := decodeStrictly(item, rule)
		if err == nil {
			err = settle(rule)
		}
		if err == nil {
			err = rule.Validate()
		}
		if err != nil {
			return nil, f.fault(item, "bad rule: %v", err)
		}
		if folders[rule.Path] = true; len(folders) > MaxFolders {
			return nil, f.fault(item, "the rules name more than the limit of %d folders", MaxFolders)
		}
	}
	return rules, nil
}

// decodeStrictly refuses unknown keys: with "tools" typed for "tool", a rule would cover its whole server.
func decodeStrictly(node *edit.Node, into any) error {
	decoder := json.NewDecoder(bytes.NewReader([]byte(node.Value().JSON)))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("unexpected %s %s", wrong.Value, strings.TrimSuffix("for "+wrong.Field, "for "))
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// locate makes a rule's path absolute. A shared rule can reach nothing outside its own checkout.
func (f *File) locate(files *config.Files, rule *scopes.Rule) error {
	if f.place == nil {
		if rule.Path == "" {
			return nil
		}
		if !strings.HasPrefix(rule.Path, "~") && !filepath.IsAbs(rule.Path) {
			return fmt.Errorf("the path %q must be absolute or start with ~", rule.Path)
		}
		rule.Path = files.Real(files.Host.Abs(rule.Path))
		return nil
	}
	switch {
	case rule.Scope == scopes.Global:
		return errors.New("a shared rule cannot be global")
	case rule.Scope != scopes.Folder && rule.Path != "" && rule.Path != ".":
		return errors.New("only a folder rule takes a path in a shared file")
	case rule.Scope != scopes.Folder:
		rule.Path = f.place.Project
		return nil
	}
	folder := files.Real(filepath.Join(f.place.Dir, filepath.FromSlash(rule.Path)))
	if !filepath.IsLocal(filepath.FromSlash(rule.Path)) || !host.Within(f.place.Dir, folder) {
		return fmt.Errorf("the path %q must be a folder inside the project, written from its top", rule.Path)
	}
	rule.Path = folder
	return nil
}
