package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/config/move"
	"mcptrim/config/plan"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// route is where one CLI's entry is, and where it goes.
type route struct {
	move.Item
	cli   *CLI
	entry *config.Entry
	reach fileReach
}

// fileReach is how likely a file is to reach teammates, from least to most.
type fileReach int

const (
	privateFile fileReach = iota // outside the repository
	hiddenFile                   // kept out of git by an earlier move
	missingFile
	untrackedFile
	committedFile
)

func (m *moving) top() config.Place {
	at := m.w.Place
	at.Dir = at.Top()
	return at
}

// mainEntry returns the definition of a server that a view's main agent has, or nil.
func mainEntry(view config.View, server string) *config.Entry {
	for _, entry := range view.Setup().Servers {
		if entry.Name == server && entry.Agent == "" && entry.At.File != nil {
			return entry
		}
	}
	return nil
}

func (m *moving) checkRequest() error {
	w := m.w
	switch {
	case m.To != scopes.Project && m.To != scopes.Global:
		return &UsageError{Message: "--to takes project or global"}
	case m.To == scopes.Global && m.Sharing == Shared:
		return &UsageError{Message: "a global server is always personal; leave out --shared"}
	case m.To == scopes.Project && w.atHome():
		return w.notAProject(m.Server)
	}
	if _, err := w.Chosen(m.CLI, ""); err != nil {
		return err
	}
	for _, problem := range w.Problems {
		if problem.Blocks {
			return fmt.Errorf("%s; mend the file first, since it may define %s too", w.app.Describe(problem), m.Server)
		}
	}
	_, err := w.Named(m.Server)
	return err
}

// route finds the entries to move and their new places, in the files as they would be without mcptrim's marks.
func (m *moving) route() error {
	if err := m.checkRequest(); err != nil {
		return err
	}
	w := m.w
	own, err := plan.Unmark(w.files, m.owned, w.app.Adapters, func(string, *ledger.Mark) bool { return true })
	if err != nil {
		return err
	}
	var fixed, settled []string
	for _, cli := range w.InUse() {
		if m.CLI != "" && m.CLI != cli.Name {
			continue
		}
		view := cli.adapter.Read(own.Files, m.top())
		entry := cmp.Or(mainEntry(cli.adapter.Read(own.Files, w.Place), m.Server), mainEntry(view, m.Server))
		mover, canMove := view.(config.Mover)
		switch {
		case entry == nil:
		case !canMove || !slices.Contains([]config.Origin{config.FromUser, config.FromLocal, config.FromProject}, entry.Origin):
			fixed = append(fixed, cli.Title)
		case (entry.Origin == config.FromUser) == (m.To == scopes.Global) && (entry.Origin != config.FromLocal || m.Sharing != Shared):
			settled = append(settled, entry.At.Cite(w.app.Host))
		default:
			item := move.Item{Title: cli.Title, Mover: mover, From: entry.At}
			if err := m.addRoute(own.Files, route{Item: item, cli: cli, entry: entry}); err != nil {
				return err
			}
		}
	}
	switch {
	case len(m.routes)+len(settled) == 0:
		return fmt.Errorf("no file of yours or the project's defines %s for the main agent, so there is nothing to move; "+
			"`mcptrim only %s` or `mcptrim off %[2]s` scopes it by rule",
			m.Server, text.Shell(m.Server))
	case len(m.routes) == 0:
		m.plan.Notes = append(m.plan.Notes, fmt.Sprintf("%s is defined there already: %s.", m.Server, text.Some(slices.Compact(settled), 3)))
	case len(fixed) > 0:
		m.plan.Notes = append(m.plan.Notes, fmt.Sprintf("In %s it stays as it is: a plugin or an administrator defines it.",
			text.Some(fixed, len(fixed))))
	}
	return nil
}

func (m *moving) addRoute(files *config.Files, r route) error {
	w, source := m.w, r.From.Cite(m.w.app.Host)
	switch {
	case !w.approvals.Allows(w.Place, r.entry):
		return fmt.Errorf("the repository has a say in %s (%s), which you have not approved; read it, then run `mcptrim trust %s`",
			m.Server, source, text.Shell(m.Server))
	case r.entry.Gate != nil:
		return fmt.Errorf("%s goes through a gate that mcptrim has no record of; run `mcptrim apply` first", source)
	case !plan.StaysInProject(files, w.Place, r.From.File.Path):
		return errors.New(leavesProject(source))
	case m.To == scopes.Global && namesRelativeFile(r.entry):
		return fmt.Errorf("%s names a file by a relative path, which would be another one in each project; make the path absolute first", source)
	}
	if err := m.chooseHome(files, &r); err != nil {
		return err
	}
	r.Public = files.InProject(w.Place, r.To.At.File.Path)
	r.Tidy = files.InProject(w.Place, r.From.File.Path) && !files.Committed(w.Place, r.From.File.Path) && !w.isLink(r.From.File)
	if file := r.To.At.File; !file.Exists() {
		// The next CLI may read this file in the place of its own.
		empty, _ := edit.Parse(edit.FormatOf(file.Path), nil)
		files.Put(file.Path, empty)
	}
	m.routes, m.record.CLIs = append(m.routes, r), append(m.record.CLIs, r.cli.Name)
	return nil
}

// namesRelativeFile reports whether what an entry starts is found from the launch folder.
func namesRelativeFile(entry *config.Entry) bool {
	t := entry.Target
	if !entry.IsLocal() || filepath.IsAbs(entry.Declared.Dir) {
		return false
	}
	return !filepath.IsAbs(t.Command) && filepath.Base(t.Command) != t.Command || slices.ContainsFunc(t.Args, func(arg string) bool {
		info, err := os.Stat(filepath.Join(t.Dir, arg))
		return !filepath.IsAbs(arg) && err == nil && info.Mode().IsRegular()
	})
}

// chooseHome takes the most private of a CLI's places, or for a shared move, the most public.
func (m *moving) chooseHome(files *config.Files, r *route) error {
	w := m.w
	whyNot := r.Title + " reads no file here that could define it"
	for _, home := range r.Mover.Homes(m.To, m.Server) {
		file := home.At.File
		name, reach := w.app.Host.Tilde(file.Path), m.reachOf(files, file)
		switch {
		case !plan.StaysInProject(files, w.Place, file.Path):
			whyNot = leavesProject(name)
		case m.Sharing == Personal && reach == committedFile:
			whyNot = fmt.Sprintf("git tracks %s, and %s has no personal file beside it; leave out --personal, or name another CLI with --cli",
				name, r.Title)
		case m.Sharing == Shared && reach == hiddenFile:
			whyNot = name + " is kept out of git for a personal server; take its line out of .git/info/exclude to share it"
		case m.Sharing == Shared && reach == privateFile:
		case r.To.At.File == nil, m.Sharing == Shared && reach > r.reach, m.Sharing != Shared && reach < r.reach:
			r.To, r.reach = home, reach
		}
	}
	if r.To.At.File == nil {
		return fmt.Errorf("%s cannot move: %s", m.Server, whyNot)
	}
	return nil
}

func (m *moving) reachOf(files *config.Files, file *config.File) fileReach {
	at, record := m.w.Place, m.owned.Files[file.Real]
	switch {
	case !files.InProject(at, file.Path):
		return privateFile
	case files.Committed(at, file.Path):
		return committedFile
	case !files.Exists(file.Path) || record != nil && record.Exclude != nil:
		return missingFile
	case at.GitDir != "" && isHidden(*ledger.NewExclude(at, file.Real)):
		return hiddenFile
	}
	return untrackedFile
}
