// Package catalogdiff compares two versions of a server's tools: their sizes, and what their input schemas accept.
// It shares no schema code with the slimmer, whose work it checks.
package catalogdiff

import (
	"cmp"
	"slices"

	"mcptrim/mcpprobe"
)

// Report is the difference between two catalogs. Sizes are listed bytes, and each list starts with its largest change.
type Report struct {
	OldBytes int      `json:"oldBytes"`
	NewBytes int      `json:"newBytes"`
	Added    []Resize `json:"added"`
	Removed  []Resize `json:"removed"`
	Grown    []Resize `json:"grown"`
	Shrunk   []Resize `json:"shrunk"`
	// Lost holds what a kept tool's schema no longer says, and Gained what it newly says.
	Lost   []Change `json:"lost"`
	Gained []Change `json:"gained"`
}

// Loses reports whether a tool was removed, or its schema no longer says all that it did.
func (r *Report) Loses() bool { return len(r.Removed)+len(r.Lost) > 0 }

// Resize is one tool's size on both sides; 0 where it is absent.
type Resize struct {
	Name     string `json:"name"`
	OldBytes int    `json:"oldBytes"`
	NewBytes int    `json:"newBytes"`
}

// Kind is the sort of fact that a schema states.
type Kind string

// The kinds.
const (
	Parameter  Kind = "parameter"
	Type       Kind = "type"
	Value      Kind = "allowed value"
	Required   Kind = "required field"
	Default    Kind = "default"
	Constraint Kind = "constraint"
)

// Change is one fact that only one side states.
type Change struct {
	Tool   string `json:"tool"`
	Path   string `json:"path"` // such as filter.tags[]; empty for the arguments as a whole
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail,omitempty"`
}

// Compare matches tools by name.
func Compare(old, current []mcpprobe.Tool) *Report {
	r := CompareSizes(SizesOf(old), SizesOf(current))
	byName := make(map[string]*mcpprobe.Tool, len(current))
	for i := range current {
		byName[current[i].Name] = &current[i]
	}
	for i := range old {
		if now := byName[old[i].Name]; now != nil {
			compareSchemas(r, &old[i], now)
		}
	}
	return r
}

// Sizes holds each tool's listed bytes by its name.
type Sizes map[string]int

// SizesOf weighs tools.
func SizesOf(tools []mcpprobe.Tool) Sizes {
	sizes := make(Sizes, len(tools))
	for i := range tools {
		sizes[tools[i].Name] = tools[i].Bytes()
	}
	return sizes
}

// CompareSizes is Compare without the schemas, so nothing is lost or gained in its report.
func CompareSizes(old, current Sizes) *Report {
	r := &Report{Added: []Resize{}, Removed: []Resize{}, Grown: []Resize{}, Shrunk: []Resize{}, Lost: []Change{}, Gained: []Change{}}
	for name, was := range old {
		r.OldBytes += was
		switch now, kept := current[name]; {
		case !kept:
			r.Removed = append(r.Removed, Resize{name, was, 0})
		case now > was:
			r.Grown = append(r.Grown, Resize{name, was, now})
		case now < was:
			r.Shrunk = append(r.Shrunk, Resize{name, was, now})
		}
	}
	for name, now := range current {
		r.NewBytes += now
		if _, kept := old[name]; !kept {
			r.Added = append(r.Added, Resize{name, 0, now})
		}
	}
	for _, list := range [][]Resize{r.Added, r.Removed, r.Grown, r.Shrunk} {
		slices.SortFunc(list, func(a, b Resize) int { return cmp.Or(b.distance()-a.distance(), cmp.Compare(a.Name, b.Name)) })
	}
	return r
}

func (r Resize) distance() int { return max(r.NewBytes-r.OldBytes, r.OldBytes-r.NewBytes) }

// String says what the fact is and where: allowed value "open" of state.
func (c Change) String() string {
	switch {
	case c.Detail == "":
		return string(c.Kind) + " " + c.Path
	case c.Path == "":
		return string(c.Kind) + " " + c.Detail
	}
	return string(c.Kind) + " " + c.Detail + " of " + c.Path
}
