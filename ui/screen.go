package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// screen is anything that opens over the tree. Scrolling, the cursor, the mouse, help and going back come with its frame.
// It must be comparable, as a pointer is, and be listed in the tests' allScreens, which make the key reference.
type screen interface {
	title() string
	// keys must work on the zero value too, for the key reference.
	keys() []binding
	// draw is called again after every action, result and resize. While a task runs in the screen's slot, or after
	// failScreen, the frame shows that instead.
	draw(m *Model, p *page)
}

// live is a screen that draws itself while its task runs.
type live interface{ drawBusy(m *Model, p *page) }

// frame is an open screen.
type frame struct {
	screen
	err            error
	page           *page // nil when it is to be drawn again
	cursor, offset int
}

func (m *Model) top() *frame {
	if len(m.screens) == 0 {
		return nil
	}
	return m.screens[len(m.screens)-1]
}

func (m *Model) open(s screen) tea.Cmd {
	m.screens = append(m.screens, &frame{screen: s})
	return nil
}

func (m *Model) back() tea.Cmd {
	if f := m.top(); f != nil {
		m.cancel(f.screen)
		m.screens, m.prompt = m.screens[:len(m.screens)-1], nil
	}
	return nil
}

// home closes every screen.
func (m *Model) home() tea.Cmd {
	for m.top() != nil {
		m.back()
	}
	return nil
}

// chosen returns the index of the item under the cursor of the top screen.
func (m *Model) chosen() int { return m.top().cursor }

// frameOf returns the frame of a screen that is open, as any is whose task has just ended.
func (m *Model) frameOf(s screen) *frame {
	return m.screens[slices.IndexFunc(m.screens, func(f *frame) bool { return f.screen == s })]
}

// failScreen shows an error in the place of a screen, if that is still open, or with nil, the screen again.
func (m *Model) failScreen(s screen, err error) tea.Cmd {
	for _, f := range m.screens {
		if f.screen == s {
			f.err = err
		}
	}
	return nil
}

func (m *Model) redraw() {
	if f := m.top(); f != nil {
		f.page = nil
	}
}

// layOut draws the top screen if it has changed, and brings its cursor, or the tree's, into view.
func (m *Model) layOut() {
	f, rows := m.top(), m.pageRows()
	if f == nil {
		t := &m.tree
		t.cursor = clamp(t.cursor, 0, len(t.rows)-1)
		margin := min(2, (rows-1)/2)
		t.offset = clamp(clamp(t.offset, t.cursor+margin-rows+1, t.cursor-margin), 0, len(t.rows)-rows)
		return
	}
	if width := clamp(m.width-4, leastWidth-4, widestPage); f.page == nil || f.page.width != width {
		f.page = &page{width: width}
		busy, isLive := f.screen.(live)
		switch {
		case m.busy(f.screen) && isLive:
			busy.drawBusy(m, f.page)
		case m.busy(f.screen):
			return
		case f.err != nil:
			f.page.say(bad, m.explain(f.err))
		default:
			f.draw(m, f.page)
		}
	}
	if items := f.page.items; len(items) > 0 {
		f.cursor = clamp(f.cursor, 0, len(items)-1)
		shown := items[f.cursor]
		// What stands before the first item and after the last comes into view with them.
		if f.cursor == 0 {
			f.offset = 0
		} else if f.cursor == len(items)-1 {
			shown.end = len(f.page.lines)
		}
		f.offset = min(max(f.offset, shown.end-rows), shown.first)
	}
	f.offset = clamp(f.offset, 0, len(f.page.lines)-rows)
}

// clamp keeps a value between two bounds. If they cross, the low one wins.
func clamp(value, low, high int) int { return max(min(value, high), low) }

// move moves the cursor, or scrolls a screen that has no items. layOut keeps both in range.
func (m *Model) move(rows int) tea.Cmd {
	switch f := m.top(); {
	case f == nil:
		m.tree.cursor = clamp(m.tree.cursor+rows, 0, len(m.tree.rows)-1)
	case f.page != nil && len(f.page.items) > 0:
		f.cursor += rows
	default:
		f.offset += rows
	}
	return nil
}
