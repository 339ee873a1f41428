// Package ui is the full-screen app. It is one Bubble Tea model: the tree is the main screen, and other screens open over
// it. Update and View do no I/O, and every decision about rules and files is internal/app's.
package ui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// Model is the state of the app.
type Model struct {
	app           *app.App
	styles        *styles
	width, height int

	// snapshot is what was last read from the files. Its workspace is nil until then.
	snapshot
	loadErr error
	past    *app.Past

	// cli is the one whose state and weights are shown. Rules are for every CLI unless onlyCLI is set.
	cli     *app.CLI
	onlyCLI bool
	scope   scopes.Scope
	agent   string

	pending []app.RuleEdit
	// earlier has pending as it was before each change, for undo.
	earlier [][]app.RuleEdit
	sheets  map[sheetKey]*app.Sheet

	tree    tree
	screens []*frame
	prompt  *prompt
	notice  notice

	ctx       context.Context
	cancelAll context.CancelFunc
	send      func(tea.Msg)
	terminal  io.Writer
	tasks     map[any]task
	lastID    int
	// working is held for reading by every task, so that stop can wait for them.
	working sync.RWMutex
	// reloadDue is set when a server has answered since the load that is under way began.
	reloadDue bool
	spinner   spinner.Model
	spinning  bool
}

// notice is a message that stays until the next key.
type notice struct {
	look look
	text string
}

func newModel(ctx context.Context, a *app.App, profile termenv.Profile) *Model {
	m := &Model{app: a, styles: newStyles(profile), scope: scopes.Project, tasks: map[any]task{}}
	m.spinner = spinner.New(spinner.WithSpinner(spinner.MiniDot))
	m.tree.open = map[rowID]bool{}
	m.ctx, m.cancelAll = context.WithCancel(ctx)
	return m
}

// Run shows the app until the user leaves it or ctx ends. However it ends, a panic included, the terminal is restored and
// no server is left running. A greeting stays on the screen until the first key.
func Run(ctx context.Context, a *app.App, greeting string) error {
	m := newModel(ctx, a, termenv.NewOutput(os.Stdout).EnvColorProfile())
	defer m.stop()
	m.tell(accent, greeting)
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithAltScreen(),
		tea.WithMouseCellMotion(), tea.WithReportFocus())
	m.send, m.terminal = program.Send, os.Stdout
	if _, err := program.Run(); ctx.Err() == nil || errors.Is(err, tea.ErrProgramPanic) {
		return err
	}
	return nil
}

// Init starts reading the files.
func (m *Model) Init() tea.Cmd { return m.reload() }

// Update takes in one message.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case spinner.TickMsg:
		if m.spinning = len(m.tasks) > 0; m.spinning {
			m.spinner, cmd = m.spinner.Update(msg)
		}
		return m, cmd
	case tea.WindowSizeMsg:
		// Some terminals, such as a serial line, report no size.
		m.width, m.height = cmp.Or(msg.Width, 80), cmp.Or(msg.Height, 24)
		m.redraw()
	case tea.ResumeMsg:
		cmd = tea.Batch(tea.EnableMouseCellMotion, m.reload())
	case tea.FocusMsg:
		// The user may have been editing a file, or running a command.
		cmd = m.reload()
	case tea.KeyMsg:
		cmd = m.keys(msg)
	case tea.MouseMsg:
		cmd = m.mouse(msg)
	case taskMsg:
		cmd = m.finish(msg)
		m.redraw()
	}
	m.layOut()
	if len(m.tasks) > 0 && !m.spinning {
		m.spinning, cmd = true, tea.Batch(cmd, m.spinner.Tick)
	}
	return m, cmd
}

// tell shows a notice.
func (m *Model) tell(l look, text string) tea.Cmd {
	m.notice = notice{l, text}
	return nil
}

// fail shows an error as a notice.
func (m *Model) fail(err error) tea.Cmd { return m.tell(bad, m.explain(err)) }

// explain words an error for the screen. It keeps the first letter as it is, since that may be a name's.
func (m *Model) explain(err error) string {
	const separator = string(os.PathSeparator)
	return "Error: " + strings.ReplaceAll(err.Error(), m.app.Host.Home+separator, "~"+separator)
}
