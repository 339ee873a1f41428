package policy

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"mcptrim/config/edit"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// blank is the text of a policy file with no rules.
const blank = "{\n  \"version\": 1,\n  \"rules\": []\n}\n"

// Doc returns the file's document, or a blank policy if it has none.
func (f *File) Doc() (*edit.Doc, error) {
	switch {
	case f.Stored():
		return f.Source.Doc, nil
	case f.Source.Doc != nil && strings.Trim(string(f.Source.Doc.Bytes()), "{} \t\r\n") != "":
		return f.Source.Doc.Set(nil, edit.Field{Name: "version", Value: edit.Of(version)})
	}
	return edit.Parse(edit.JSON, []byte(blank))
}

// IsBlank reports whether a document is a policy as mcptrim starts it, so that removing the file loses nothing.
func IsBlank(doc *edit.Doc) bool {
	return strings.Join(strings.Fields(string(doc.Bytes())), "") == strings.Join(strings.Fields(blank), "")
}

// WithRules returns the file's text holding exactly the given rules. Those it already has keep their bytes.
func (f *File) WithRules(h host.Host, rules []scopes.Rule) (*edit.Doc, error) {
	doc, err := f.Doc()
	if err != nil {
		return nil, err
	}
	wanted := map[scopes.Slot][]scopes.Rule{}
	for _, rule := range rules {
		wanted[rule.Slot()] = append(wanted[rule.Slot()], rule)
	}
	take := func(rule scopes.Rule) bool {
		i := slices.IndexFunc(wanted[rule.Slot()], func(other scopes.Rule) bool { return reflect.DeepEqual(rule, other) })
		if i >= 0 {
			wanted[rule.Slot()] = slices.Delete(wanted[rule.Slot()], i, i+1)
		}
		return i >= 0
	}
	var gone []int
	for i, rule := range f.Rules {
		if !take(rule) {
			gone = append(gone, i)
		}
	}
	var added []edit.Value
	for _, rule := range rules {
		if take(rule) {
			added = append(added, edit.Of(f.portable(h, rule)))
		}
	}
	if len(added) > 0 {
		doc, err = doc.Insert(rulesKey(), -1, added...)
	}
	if err == nil && len(gone) > 0 {
		doc, err = doc.Remove(rulesKey(), gone...)
	}
	if err == nil && len(gone) > 0 && len(rules) == 0 {
		return withoutRules(doc)
	}
	return doc, err
}

// withoutRules closes up a list that has been emptied. One that follows families or presets was added to them, and goes.
func withoutRules(doc *edit.Doc) (*edit.Doc, error) {
	members := doc.Root().Members()
	switch {
	case strings.Trim(doc.Get("rules").Value().Text, "[] \t\r\n") != "":
		return doc, nil
	case members[len(members)-1].Name == "rules" && (doc.Get("families").Exists() || doc.Get("presets").Exists()):
		return doc.Delete(nil, "rules")
	}
	return doc.Set(nil, edit.Field{Name: "rules", Value: edit.Value{JSON: "[]", Text: "[]"}})
}

// portable writes a rule's path so that it holds on another machine.
func (f *File) portable(h host.Host, rule scopes.Rule) scopes.Rule {
	switch {
	case f.place == nil:
		rule.Path = h.Tilde(rule.Path)
	case rule.Scope == scopes.Folder:
		relative, _ := filepath.Rel(f.place.Dir, rule.Path)
		rule.Path = filepath.ToSlash(relative)
	default:
		rule.Path = ""
	}
	return rule
}

// WithPreset returns the file's text with a preset saved under a name, or with no rules, deleted.
func (f *File) WithPreset(name string, rules []scopes.Rule) (*edit.Doc, error) {
	doc, err := f.Doc()
	if err != nil {
		return nil, err
	}
	presets := edit.Key{"presets"}
	if len(rules) == 0 && len(f.Presets) <= 1 {
		return doc.Delete(nil, presets[0])
	}
	if doc, err = doc.Delete(presets, name); err != nil || len(rules) == 0 {
		return doc, err
	}
	values := make([]edit.Value, len(rules))
	for i, rule := range rules {
		values[i] = edit.Of(rule)
	}
	return doc.Insert(presets.Child(name), -1, values...)
}
