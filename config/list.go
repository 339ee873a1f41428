package config

import (
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// List is a list of names in a file, indexed for many questions. The list need not exist.
type List struct {
	File  *File
	Key   edit.Key
	Scope scopes.Scope // how far the list reaches
	node  *edit.Node
	items map[string]*edit.Node
}

// List reads the list of names at a key.
func (f *File) List(scope scopes.Scope, key ...string) *List {
	list := &List{File: f, Key: key, Scope: scope, node: f.Get(key...)}
	if items := list.node.Items(); len(items) > 0 {
		list.items = make(map[string]*edit.Node, len(items))
		for _, item := range items {
			list.items[item.Str()] = item
		}
	}
	return list
}

// Exists reports whether the file has the key.
func (l *List) Exists() bool { return l.node.Exists() }

// Names returns the items in order.
func (l *List) Names() []string { return l.node.Strings() }

// Has reports whether the list holds a name.
func (l *List) Has(name string) bool { return l.items[name] != nil }

// Denies reads the list as a deny list. The verdict is off if it holds the name, and dropping the name lifts it.
func (l *List) Denies(name string) Verdict {
	verdict := l.DeniesByPattern(name)
	if verdict.Off {
		verdict.Lift = l.Drop(name)
	}
	return verdict
}

// DeniesByPattern is Denies for an item that covers more than was asked about, and so is not lifted.
func (l *List) DeniesByPattern(item string) Verdict {
	if !l.Has(item) {
		return Verdict{}
	}
	return Verdict{Off: true, Why: "listed in " + l.Key.String(), Scope: l.Scope, At: Ref{l.File, l.Key, l.items[item]}}
}

// Omits reads the list as an allow list. The verdict is off if it exists without the name, and adding the name lifts it.
func (l *List) Omits(name string) Verdict {
	if !l.Exists() || l.Has(name) {
		return Verdict{}
	}
	return Verdict{Off: true, Why: "not in " + l.Key.String(), Scope: l.Scope, At: Ref{l.File, l.Key, l.node}, Lift: l.Add(name)}
}

// Make returns the mark that keeps the list in the file even while it is empty.
func (l *List) Make() Mark {
	return Mark{Kind: ListMark, File: l.File.Path, Key: l.Key, Seed: l.File.seed}
}

// Add returns the marks that add the names that the list lacks.
func (l *List) Add(names ...string) []Mark {
	var marks []Mark
	for _, name := range names {
		if !l.Has(name) {
			marks = append(marks, l.File.Add(l.Key, name))
		}
	}
	return marks
}

// Drop returns the marks that take out the names that the list holds.
func (l *List) Drop(names ...string) []Mark {
	var marks []Mark
	for _, name := range names {
		if l.Has(name) {
			marks = append(marks, l.File.Drop(l.Key, name))
		}
	}
	return marks
}

// Match reports whether a name fits a pattern in which * stands for any run of characters and, if single is set,
// ? for any one. Unlike path.Match it gives no other character a meaning, as the CLIs do not.
func Match(pattern, name string, single bool) bool {
	p, n := []rune(pattern), []rune(name)
	i, j, star, resume := 0, 0, -1, 0
	for j < len(n) {
		switch {
		case i < len(p) && p[i] == '*':
			star, resume = i, j
			i++
		case i < len(p) && (p[i] == n[j] || single && p[i] == '?'):
			i, j = i+1, j+1
		case star >= 0:
			resume++
			i, j = star+1, resume
		default:
			return false
		}
	}
	for i < len(p) && p[i] == '*' {
		i++
	}
	return i == len(p)
}
