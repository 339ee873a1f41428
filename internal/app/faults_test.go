package app_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"mcptrim/internal/app"
)

// TestMain doubles as a process that applies a plan and is killed at one of its steps.
func TestMain(m *testing.M) {
	if root := os.Getenv("DIE_IN"); root != "" {
		w, step := &world{&testing.T{}, root}, new(atomic.Int64)
		a := w.app("repo")
		a.BeforeStep = func() error {
			if strconv.FormatInt(step.Add(1), 10) == os.Getenv("DIE_AT") {
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill()
				select {}
			}
			return nil
		}
		w.apply(w.planOff(a, "db", "drop_table"), nil)
		return
	}
	m.Run()
}

// beforeAndAfter returns a world's files as they are, and as switching drop_table off leaves them.
func beforeAndAfter(w *world) (before, after snapshot) {
	before = w.snapshot()
	w.off("db", "drop_table")
	after = w.snapshot()
	w.apply(w.app("repo").PlanUndo(context.Background()))
	return before, after
}

func TestAKillAtAnyStepIsFinishedOrRolledBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	before, after := beforeAndAfter(w)
	var rolledBack, finished int
	for step := 1; ; step++ {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), "DIE_IN="+w.root, "DIE_AT="+strconv.Itoa(step))
		if child.Run() == nil {
			break
		} else if step > 100 {
			t.Fatal("the apply never ends")
		}
		for name, text := range w.snapshot() {
			if text != before[name] && text != after[name] && !strings.HasSuffix(name, ".tmp") && !strings.HasSuffix(name, ".lock") {
				t.Fatalf("killed at step %d, %s is neither old nor new:\n%s", step, name, text)
			}
		}
		// A lock that a dead process held on a CLI's file is taken over once it is old.
		_ = os.Chtimes(w.path("home/.claude.json.lock"), longAgo, longAgo)
		if w.load("elsewhere"); before.diff(w.snapshot()) == "" {
			rolledBack++
			continue
		}
		finished++
		w.expectFiles(fmt.Sprintf("after a kill at step %d and another run", step), after)
		w.apply(w.app("repo").PlanUndo(context.Background()))
		w.expectFiles("after undoing the finished apply", before)
	}
	if rolledBack < 5 || finished < 5 {
		t.Errorf("%d kills were rolled back and %d finished; want several of each", rolledBack, finished)
	}
}

var longAgo = time.Unix(1, 0)

func TestAFullDiskAtAnyStepChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	before, after := beforeAndAfter(w)
	for failing := int64(1); ; failing++ {
		a, step := w.app("repo"), new(atomic.Int64)
		a.BeforeStep = func() error {
			if step.Add(1) == failing {
				return syscall.ENOSPC
			}
			return nil
		}
		_, err := w.planOff(a, "db", "drop_table").Apply(context.Background())
		if err == nil {
			w.expectFiles("once the apply has succeeded", after)
			return
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("step %d: %v", failing, err)
		}
		w.expectFiles(fmt.Sprintf("after a failure at step %d", failing), before)
	}
}

func TestAReadOnlyFileIsNamedAndNothingChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	before := w.snapshot()
	w.must(os.Chmod(w.path("home/.copilot/mcp-config.json"), 0o444))
	_, err := w.planOff(w.app("repo"), "db", "drop_table").Apply(context.Background())
	if err == nil || !strings.Contains(err.Error(), "mcp-config.json is read-only") {
		t.Fatalf("got %v", err)
	}
	w.expectFiles("after the refusal", before)
}

func TestAFileChangedAfterTheReviewKeepsBothChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	reviewed := w.planOff(w.app("repo"), "db", "drop_table")
	w.replace("home/.copilot/mcp-config.json", `{"mcpServers"`, `{"theme":"dark","mcpServers"`)
	w.write("repo/.claude/settings.local.json", `{"model": "mine"}`)
	w.apply(reviewed, nil)
	w.expectOff("drop_table")
	if !strings.Contains(w.read("home/.copilot/mcp-config.json"), "dark") || !strings.Contains(w.read("repo/.claude/settings.local.json"), "mine") {
		t.Error("a change that was made after the review is lost")
	}
}

func TestTwentyAppliesAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprintf("tool_%02d", i))
	}
	w.lists("db", append(slices.Clone(names), "kept")...)
	before := w.snapshot()
	var group sync.WaitGroup
	for _, name := range names {
		group.Go(func() { w.off("db", name) })
	}
	group.Wait()
	w.expectOff(names...)
	for range names {
		w.apply(w.app("repo").PlanUndo(context.Background()))
	}
	w.expectFiles("after undoing them all", before)
}

func TestUndoKeepsLaterHandEdits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.off("db", "drop_table")
	w.replace("repo/.claude/settings.local.json", `"mcp__db__drop_table"`, `"mcp__db__drop_table", "WebFetch"`)
	w.replace("home/.config/mcptrim/policy.json", `"rules": [`, `"families": {"db": {"rename": {"tables": "schema"}}}, "rules": [`)
	w.apply(w.app("repo").PlanUndo(context.Background()))
	w.expectOff()
	if !strings.Contains(w.read("repo/.claude/settings.local.json"), "WebFetch") || !strings.Contains(w.read("home/.config/mcptrim/policy.json"), "schema") {
		t.Error("undo took a hand edit with it")
	}
	if _, err := w.app("repo").PlanUndo(context.Background()); !errors.Is(err, app.ErrNothingToUndo) {
		t.Errorf("a second undo: %v", err)
	}
}

func TestUndoRefusesAFileThatNoLongerParses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.off("db", "drop_table")
	w.replace("repo/.claude/settings.local.json", `"deny":`, `"deny"`)
	if _, err := w.app("repo").PlanUndo(context.Background()); err == nil || !strings.Contains(err.Error(), "settings.local.json:3") {
		t.Errorf("got %v", err)
	}
}

func TestUndoRefusesToTakeBackAnApplyThatWasNotReviewed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.off("db", "drop_table")
	reviewed, err := w.app("repo").PlanUndo(context.Background())
	w.must(err)
	w.off("db", "run_query")
	if _, err := reviewed.Apply(context.Background()); err == nil {
		t.Error("the undo went ahead")
	}
	w.expectOff("drop_table", "run_query")
}
