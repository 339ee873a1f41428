package mcpprobe

import (
	"bytes"
	"encoding/gob"
	"sync"

	"mcptrim/internal/atomicfile"
)

// Question names a figure that depends only on a tool's name, description and schemas, and on its server's name.
type Question struct{ What, Server string }

// Measures remembers such figures for a list of tools. Working them out means parsing every schema once for each CLI,
// which would otherwise be most of the time that a command takes. It is safe for concurrent use.
type Measures struct {
	tools []Tool
	lock  sync.RWMutex
	// answers has a figure for each tool, plus one so that 0 stands for unknown.
	answers map[Question][]int
	changed bool
}

// Remember makes the tools, and their copies, keep what is measured of them.
func Remember(tools []Tool) *Measures {
	m := &Measures{tools: tools, answers: map[Question][]int{}}
	for i := range tools {
		tools[i].measures, tools[i].index = m, i
	}
	return m
}

// Measured returns a figure that is not negative, and computes it only if it is not remembered.
func (t *Tool) Measured(question Question, compute func() int) int {
	m := t.measures
	if m == nil || !t.readsAs(&m.tools[t.index]) {
		return compute()
	}
	m.lock.RLock()
	known := 0
	if answers := m.answers[question]; answers != nil {
		known = answers[t.index]
	}
	m.lock.RUnlock()
	if known > 0 {
		return known - 1
	}
	figure := compute()
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.answers[question] == nil {
		m.answers[question] = make([]int, len(m.tools))
	}
	m.answers[question][t.index], m.changed = figure+1, true
	return figure
}

// readsAs tells a copy of a tool from one that was rewritten. Text that is shared compares at once.
func (t *Tool) readsAs(original *Tool) bool {
	return t.Name == original.Name && t.Description == original.Description && bytes.Equal(t.InputSchema, original.InputSchema)
}

type savedMeasures struct {
	Stamp   string
	Answers map[Question][]int
}

// Load takes in the figures in a file, if they were saved under the same stamp, which must identify both the tools and
// the code that measures them. Any other file is ignored.
func (m *Measures) Load(path, stamp string) {
	var saved savedMeasures
	data, err := atomicfile.Read(path)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&saved) != nil || saved.Stamp != stamp {
		return
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	for question, answers := range saved.Answers {
		if len(answers) == len(m.tools) {
			m.answers[question] = answers
		}
	}
}

// Save writes the figures, if there are new ones.
func (m *Measures) Save(path, stamp string) error {
	m.lock.Lock()
	defer m.lock.Unlock()
	if !m.changed {
		return nil
	}
	var out bytes.Buffer
	if err := gob.NewEncoder(&out).Encode(savedMeasures{stamp, m.answers}); err != nil {
		return err
	}
	m.changed = false
	return atomicfile.Write(path, out.Bytes(), 0o600)
}
