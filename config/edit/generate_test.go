package edit

import (
	"fmt"
	"strings"
)

// chooser returns a number below n. Rapid drives it in the property tests, and
// a seeded generator in the fuzz targets.
type chooser func(n int) int

func pick[T any](c chooser, options ...T) T { return options[c(len(options))] }

// generator writes documents. A regular one is laid out as a formatter would;
// any other has comments and white space wherever they are legal.
type generator struct {
	chooser
	regular bool
	unit    string
	count   int
}

func generate(c chooser, f Format, regular bool) string {
	g := &generator{chooser: c, regular: regular, unit: "  "}
	var text string
	switch f {
	case JSON:
		if !regular {
			text = g.trivia("//")
		}
		g.unit = pick(c, "  ", "    ", "\t")
		text += g.json(Object, 0, "", regular && c(4) > 0, pick(c, " ", ""))
	case TOML:
		text = g.toml()
	default:
		g.unit = pick(c, "  ", "    ")
		text = "---\n" + g.yamlMap(0, "") + "---" + pick(c, "", "\n# Body\n\n---\ntools: no")
	}
	text += pick(c, "\n", "")
	return pick(c, "", "", bom) + strings.ReplaceAll(text, "\n", pick(c, "\n", "\r\n"))
}

// irregular picks an option, or in a regular document the first.
func (g *generator) irregular(options ...string) string {
	if g.regular || g.chooser(2) == 0 {
		return options[0]
	}
	return pick(g.chooser, options...)
}

func (g *generator) name() string {
	g.count++
	return fmt.Sprint("k", g.count)
}

func (g *generator) comment(mark string) string { return mark + ` note-` + g.name() + `; ", ] }` }

func (g *generator) trivia(mark string) string {
	options := []string{"", " ", "\n", "\n  ", "\t", " \n\n\t", " " + g.comment(mark) + "\n", "\n " + g.comment(mark) + "\n "}
	if mark == "//" {
		options = append(options, g.comment("/*")+"*/", " "+g.comment("/*")+"\n*/ ")
	}
	return g.irregular(options...)
}

// brackets joins entries in the syntax that the three formats share.
func (g *generator) brackets(pair string, entries []string, mark, indent, gap string, overLines bool) string {
	if !g.regular {
		trivia := func() string { return strings.ReplaceAll(g.trivia(mark), "\n", "\n"+indent) }
		for i := range entries {
			entries[i] += g.irregular("", "", trivia())
			if i < len(entries)-1 || g.chooser(3) == 0 {
				entries[i] += "," + trivia()
			}
		}
		return pair[:1] + trivia() + strings.Join(entries, "") + pair[1:]
	}
	if !overLines || len(entries) == 0 {
		return pair[:1] + strings.Join(entries, ","+gap) + pair[1:]
	}
	lead, last := "\n"+indent+g.unit, ""
	if mark == "#" {
		last = ","
	}
	return pair[:1] + lead + strings.Join(entries, ","+lead) + last + "\n" + indent + pair[1:]
}

func (g *generator) kind(depth int) Kind {
	if depth >= 3 {
		return String
	}
	return pick(g.chooser, String, List, Object)
}

func (g *generator) json(kind Kind, depth int, indent string, overLines bool, gap string) string {
	if kind == String {
		return pick(g.chooser, `"a"`, `60.0`, `-1e3`, `true`, `null`, `"x//y /* z"`, `"\u00e9\"\\"`, `"é && 界"`)
	}
	if depth == 0 && (overLines || gap == " ") {
		overLines, gap = g.regular, " "
	}
	pair, entries := "[]", make([]string, g.chooser(4)+max(1-depth, 0))
	for i := range entries {
		if kind == Object {
			pair, entries[i] = "{}", `"`+g.name()+`"`+g.trivia("//")+":"+gap+g.trivia("//")
		}
		entries[i] += g.json(g.kind(depth+1), depth+1, indent+g.unit, overLines && g.chooser(3) > 0, gap)
	}
	return g.brackets(pair, entries, "//", indent, gap, overLines)
}

func (g *generator) tomlKey() string {
	return fmt.Sprintf(g.irregular("%s", `"%s"`, `'%s.x'`), g.name())
}

func (g *generator) tomlValue(depth int, ownLine bool) string {
	entries := make([]string, g.chooser(4))
	switch g.kind(depth) {
	case List:
		for i := range entries {
			entries[i] = g.tomlValue(depth+1, false)
		}
		return g.brackets("[]", entries, "#", "", " ", ownLine && g.chooser(2) == 0)
	case Object:
		dots := g.irregular("", g.name()+".")
		for i := range entries {
			entries[i] = g.irregular("", dots) + g.tomlKey() + " = " + g.tomlValue(depth+1, false)
		}
		if g.regular && len(entries) > 0 {
			return "{ " + strings.Join(entries, ", ") + " }"
		}
		return g.brackets("{}", entries, "#", "", " ", false)
	}
	return pick(g.chooser, `"a"`, `'C:\x'`, `1_000`, `0x1f`, `60.0`, `false`, `"é # no"`, "\"\"\"\n[not.a.table]\n\n\"\"\"", "'''\n# x\n'''")
}

func (g *generator) tomlPairs() []string {
	var lines []string
	dots := g.irregular("", g.name()+".", g.name()+" . "+g.name()+".")
	for range g.chooser(4) {
		lines = append(lines, g.irregular("", "  ", "\n", g.comment("#")+"\n")+g.irregular("", dots)+g.tomlKey()+
			g.irregular(" = ", "=", "   = ")+g.tomlValue(1, true)+g.irregular("", " ", " "+g.comment("#")))
	}
	return lines
}

func (g *generator) tomlTable(path string, depth int) []string {
	var own, below []string
	for range g.chooser(3 - depth) {
		below = append(below, g.tomlTable(path+"."+g.tomlKey(), depth+1)...)
	}
	if len(below) == 0 || g.chooser(2) == 0 {
		title := fmt.Sprintf(g.irregular("[%s]", "[ %s ]", "  [%s] "+g.comment("#")), path)
		own = append([]string{g.irregular("\n", "", "\n\n", g.comment("#")+"\n") + title}, g.tomlPairs()...)
	}
	if len(own) > 1 && g.irregular("", "", "late") == "late" {
		return append(below, own...)
	}
	return append(own, below...)
}

func (g *generator) toml() string {
	lines := g.tomlPairs()
	for range 1 + g.chooser(3) {
		name := g.tomlKey()
		if g.chooser(5) > 0 {
			lines = append(lines, g.tomlTable(name, 0)...)
			continue
		}
		for range 2 {
			lines = append(append(lines, "\n[["+name+"]]"), g.tomlPairs()...)
		}
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), "\n") + g.irregular("", "\n", "\n"+g.comment("#"))
}

func (g *generator) yamlScalar() string {
	return pick(g.chooser, "a", "é 界", "'it''s'", `"q\" # no"`, "60.0", "true", "~", "mcp__s__t")
}

func (g *generator) yamlMap(depth int, indent string) string {
	members := make([]string, 1+g.chooser(3))
	for i := range members {
		members[i] = g.irregular("", "\n", g.comment("#")+"\n") + indent + fmt.Sprintf(g.irregular("%s", `"%s *"`), g.name()) + ":" + g.yamlValue(depth+1, indent)
	}
	return strings.Join(members, "")
}

func (g *generator) yamlValue(depth int, indent string) string {
	end := func() string { return g.irregular("", " ", "  "+g.comment("#")) + "\n" }
	entries := make([]string, 1+g.chooser(3))
	for i := range entries {
		entries[i] = g.yamlScalar()
	}
	switch choice := g.chooser(8); {
	case choice == 0 && depth < 3:
		return end() + g.yamlMap(depth, indent+g.unit)
	case choice == 1:
		dash := indent + pick(g.chooser, "", g.unit) + "- "
		for i, e := range entries {
			entries[i] = g.irregular("", "\n", g.comment("#")+"\n") + dash + g.irregular(e, "a: 1") + end()
		}
		return end() + strings.Join(entries, "")
	case choice == 2:
		return " " + strings.ReplaceAll(g.brackets("[]", entries[g.chooser(2):], "#", indent+" ", " ", false), "\t", " ") + end()
	case choice == 3:
		for i := range entries {
			entries[i] = g.name() + ": " + entries[i]
		}
		return " " + strings.ReplaceAll(g.brackets("{}", entries, "#", indent+" ", " ", false), "\t", " ") + end()
	case choice == 4:
		return " " + g.irregular("Read, Bash(a, b), é", "a,b", `"a, b"`, "'a, b'", "a,\n"+indent+"  b") + end()
	case choice == 5:
		return g.irregular(" a"+end(), end(), " |\n"+indent+"  x\n\n"+indent+"  # y\n", " >-\n"+indent+"  x\n", " |+\n"+indent+"  x\n\n")
	}
	return " " + g.irregular("a", "60.0", "true") + end()
}
