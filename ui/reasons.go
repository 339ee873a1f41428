package ui

import (
	"fmt"
	"slices"

	"mcptrim/internal/app"
)

// all joins reasons: the first that applies is given.
func all(checks ...func(*Model) string) func(*Model) string {
	return func(m *Model) string {
		for _, check := range checks {
			if why := check(m); why != "" {
				return why
			}
		}
		return ""
	}
}

// unless is a reason that applies when ok does not hold, once a more basic one has passed.
func unless(basic func(*Model) string, ok func(*Model) bool, why string) func(*Model) string {
	return all(basic, func(m *Model) string {
		if ok(m) {
			return ""
		}
		return why
	})
}

func needsIdle(m *Model) string {
	if m.busy(writing) {
		return "The files are being written."
	}
	return ""
}

func needsWorkspace(m *Model) string {
	return unless(needsIdle, func(m *Model) bool { return m.w != nil }, "Your settings have not been read.")(m)
}

func needsServers(m *Model) string {
	return unless(needsWorkspace, func(m *Model) bool { return m.cli != nil }, "There are no servers here.")(m)
}

func needsRow(m *Model) string {
	return unless(needsServers, func(m *Model) bool { return m.row() != nil }, "Nothing matches. Press esc to show everything.")(m)
}

func needsSwitch(m *Model) string {
	why := needsRow(m)
	if why == "" && m.sheet(m.cli, true).Servers[m.row().Server].Entry == nil {
		return fmt.Sprintf("%s does not have %s. Press c for another CLI.", m.cli.Title, m.server().Name)
	}
	return why
}

func needsStatus(status app.Status, why string) func(*Model) string {
	return unless(needsRow, func(m *Model) bool { return m.server().Status == status }, why)
}

func needsUnlisted(m *Model) string {
	return unless(needsRow, func(m *Model) bool { return m.server().Status != app.OK && m.server().Status != app.Waiting },
		"This server lists its tools: unfold it, or press / to find one.")(m)
}

func needsFilter(m *Model) string {
	return unless(needsServers, func(m *Model) bool { return !m.tree.filter.Empty() },
		"No search or filter is set. Press / or f for one, or q to quit.")(m)
}

func needsMatches(m *Model) string { return all(needsFilter, needsRow)(m) }

func needsPending(m *Model) string {
	return unless(needsWorkspace, func(m *Model) bool { return len(m.pending) > 0 },
		"Nothing is pending. Press space to switch something, or → to unfold it.")(m)
}

// needsChanges lets a review through with nothing pending if there is drift for it to mend.
func needsChanges(m *Model) string {
	if len(m.alerts) > 0 || m.row() != nil && m.tally(m.row()).Withheld {
		return needsWorkspace(m)
	}
	return needsPending(m)
}

func needsAlerts(m *Model) string {
	return unless(needsWorkspace, func(m *Model) bool { return len(m.alerts) > 0 }, "Every file can be read, and every rule holds.")(m)
}

func needsAgents(m *Model) string {
	return unless(needsServers, func(m *Model) bool { return len(m.w.Agents()) > 0 }, "None of your CLIs has a named agent here.")(m)
}

func needsCLIs(m *Model) string {
	return unless(needsServers, func(m *Model) bool { return len(m.clis()) > 1 }, "No other CLI has servers, and the chosen agent, here.")(m)
}

// needsResult holds a screen's action back until its task has worked.
func needsResult(m *Model) string {
	switch f := m.top(); {
	case m.busy(f.screen):
		return m.tasks[f.screen].label + "…"
	case f.err != nil:
		return "That did not work. Press esc to go back."
	}
	return needsIdle(m)
}

func needsInstalled(m *Model) string {
	return unless(needsServers, func(m *Model) bool {
		return slices.ContainsFunc(m.clis(), func(cli *app.CLI) bool { return cli.Installed })
	}, "Verifying runs the real CLIs, and none of them is on the PATH.")(m)
}
