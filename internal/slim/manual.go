package slim

import (
	"cmp"
	"strings"

	"mcptrim/internal/text"
)

// page is what the manual says of one tool.
type page struct {
	description string
	parameters  []note
	unused      []note // from definitions that nothing refers to
}

type note struct{ path, text string }

// manual collects one family's pages. A server's words go into code blocks: there they stand word for word,
// and none of them becomes a link, an image or a heading.
type manual struct {
	pages  strings.Builder
	unused []note
}

func (m *manual) add(tool string, p page) {
	m.pages.WriteString("\n## " + text.MarkdownCode(tool) + "\n")
	if body := strings.TrimSpace(p.description + "\n\n" + listNotes(p.parameters)); body != "" {
		m.pages.WriteString("\n" + text.MarkdownBlock(body))
	}
	m.unused = append(m.unused, p.unused...)
}

func (m *manual) markdown(family string) string {
	whole := "# Manual: " + text.MarkdownCode(cmp.Or(family, "tools")) + "\n" + m.pages.String()
	if len(m.unused) > 0 {
		whole += "\n## Definitions that no tool uses\n\n" + text.MarkdownBlock(listNotes(m.unused))
	}
	return whole
}

// listNotes writes each text once, after all the paths that it describes.
func listNotes(notes []note) string {
	var texts []string
	paths, seen := map[string][]string{}, map[note]bool{}
	for _, n := range notes {
		if seen[n] {
			continue
		}
		if paths[n.text] == nil {
			texts = append(texts, n.text)
		}
		paths[n.text], seen[n] = append(paths[n.text], text.Line(cmp.Or(n.path, "(arguments)"))), true
	}
	for i, t := range texts {
		texts[i] = "- " + strings.Join(paths[t], ", ") + ": " + t
	}
	return strings.Join(texts, "\n")
}
