package app

import (
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/config/plan"
	"mcptrim/internal/diff"
	"mcptrim/internal/secret"
	"mcptrim/internal/text"
)

// FileDiff is the change to one file, with its secrets hidden.
type FileDiff struct {
	Path             string // below the home, it starts with ~
	Created, Removed bool
	Lines            []diff.Line
}

// Diffs returns the plan's changes, the policy's first.
func (p *Plan) Diffs() []FileDiff {
	diffs := make([]FileDiff, len(p.edits))
	for i, e := range p.edits {
		var mask *diff.Mask
		if e.Secret {
			mask = maskFor(e, p.after.Load(e.Real))
			mask.Show(p.shown...)
		}
		diffs[i] = FileDiff{text.Line(p.app.Host.Tilde(e.Path)), e.Before == nil, e.After == nil, diff.Lines(e.Before, e.After, mask)}
	}
	return diffs
}

// Paths returns the files that the plan changes.
func (p *Plan) Paths() []string {
	paths := make([]string, len(p.edits))
	for i, e := range p.edits {
		paths[i] = e.Path
	}
	return paths
}

// maskFor shows what mcptrim writes and takes away, the plain names beside that, and what can be shown of a gated command.
func maskFor(e plan.Edit, file *config.File) *diff.Mask {
	mask := diff.NewMask(edit.FormatOf(e.Path))
	seen := map[string]bool{}
	for _, record := range []*ledger.Record{e.Was, e.Now} {
		if record == nil {
			continue
		}
		mask.ShowJSON(record.Seed)
		for _, mark := range record.Marks {
			if mask.ShowJSON(mark.Value); mark.Old != nil {
				mask.ShowJSON(mark.Old.JSON)
			}
			if key := mark.Key.String(); !seen[key] {
				seen[key] = true
				showAround(mask, mark, file)
			}
		}
	}
	return mask
}

func showAround(mask *diff.Mask, mark ledger.Mark, file *config.File) {
	node := file.Get(mark.Key...)
	switch {
	case mark.Kind == config.GateMark || mark.Private:
		gate, own := config.ParseGate(config.CommandLine(node))
		if mask.Show(secret.Words(own)...); gate != nil {
			mask.Show(append(gate.Words(), ".")...)
		}
	case mark.Kind == config.SetMark:
		mask.Show("allow", "ask", "deny")
	default:
		for _, name := range node.Strings() {
			if !strings.ContainsAny(name, " (=:/") {
				mask.Show(name)
			}
		}
	}
}
