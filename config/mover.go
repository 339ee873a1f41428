package config

import (
	"slices"

	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// Mover is a view, read at the top of a checkout, that says how its CLI's definitions change places.
type Mover interface {
	// Homes lists, best first, where a server can be defined at the scope Global or Project.
	Homes(scope scopes.Scope, server string) []Home
	// Refer returns an entry that reads a secret from a variable, and the name of that variable, which is the suggested
	// one if the CLI allows. The name is "" for a value that only looks like a secret.
	Refer(entry *edit.Doc, secret Secret) (*edit.Doc, string, error)
}

// Home is a place for a server's definition.
type Home struct {
	At Ref
	// Strict is set when the file takes no comments.
	Strict bool
	// Without lists members that say nothing, and that another reader of the file would reject.
	Without []edit.Field
	// Caveat says what the CLI needs before it starts a server from there.
	Caveat string
}

// Secret is a literal in an entry that must stay out of a repository.
type Secret struct {
	// Key leads to the string, or to the list in which it has the Index. That is -1 otherwise.
	Key   edit.Key
	Index int
	// Lead is the harmless start of the string, such as "Bearer " or "--token=". Value is the rest.
	Lead, Value string
	// Variable is a name to read it from.
	Variable string
}

// Under reports whether the secret lies below one of the entry's own keys.
func (s Secret) Under(keys ...string) bool { return slices.Contains(keys, s.Key[0]) }

// Replace puts a reference in the place of the secret. Its results are those of Mover.Refer.
func (s Secret) Replace(entry *edit.Doc, reference string) (*edit.Doc, string, error) {
	value, last := edit.Of(s.Lead+reference), len(s.Key)-1
	if s.Index < 0 {
		entry, err := entry.Set(s.Key[:last], edit.Field{Name: s.Key[last], Value: value})
		return entry, s.Variable, err
	}
	entry, err := entry.Remove(s.Key, s.Index)
	if err == nil {
		entry, err = entry.Insert(s.Key, s.Index, value)
	}
	return entry, s.Variable, err
}
