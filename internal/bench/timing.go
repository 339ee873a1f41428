package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// job is one command line in a home.
type job struct {
	home *home
	argv []string
	// before runs ahead of each run, outside the clock.
	before func() error
	// terminal, if set, takes the place of the pipes.
	terminal *os.File
}

// timing is the median wall time of a job, and its largest resident size, which counts its children too.
type timing struct {
	wall      time.Duration
	peakBytes int64
}

func (t timing) String() string {
	switch {
	case t.wall >= time.Second:
		return fmt.Sprintf("%.2f s", t.wall.Seconds())
	case t.wall >= 10*time.Millisecond:
		return fmt.Sprintf("%d ms", t.wall.Round(time.Millisecond).Milliseconds())
	}
	return fmt.Sprintf("%.1f ms", t.wall.Seconds()*1000)
}

func (t timing) memory() string { return fmt.Sprintf("%d MB", t.peakBytes/1e6) }

// times says how many times longer another took.
func (t timing) times(other timing) string {
	return fmt.Sprintf("%.2f×", other.wall.Seconds()/t.wall.Seconds())
}

func (b *bench) mcptrim(h *home, words ...string) job {
	return job{home: h, argv: append([]string{b.binary}, words...)}
}

func (b *bench) once(j job) (timing, error) {
	if j.before != nil {
		if err := j.before(); err != nil {
			return timing{}, err
		}
	}
	var stderr bytes.Buffer
	result := filepath.Join(b.root, "timing")
	cmd := exec.CommandContext(b.ctx, b.self, append([]string{timedWord, result}, j.argv...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = j.home.project, j.home.environment(), &stderr
	if j.terminal != nil {
		cmd.Stdin, cmd.Stdout = j.terminal, j.terminal
	}
	if err := cmd.Run(); err != nil {
		return timing{}, fmt.Errorf("%s: %w\n%s", strings.Join(j.argv, " "), err, &stderr)
	}
	var t timing
	line, err := os.ReadFile(result)
	if err == nil {
		_, err = fmt.Sscan(string(line), &t.wall, &t.peakBytes)
	}
	return t, err
}

// timedWord makes this program the stopwatch of one command. Linux counts a parent's size into its child's peak, so
// the parent has to be a fresh, small process.
const timedWord = "timed"

func timed(result string, argv []string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	start := time.Now()
	// lint ends with 1 when it has findings.
	if err := cmd.Run(); err != nil && (!slices.Contains(argv, "lint") || cmd.ProcessState.ExitCode() != 1) {
		return err
	}
	return os.WriteFile(result, fmt.Append(nil, int64(time.Since(start)), peakBytes(cmd.ProcessState)), 0o644)
}

// measure runs jobs in turns, so that a change in the machine's load hits them alike.
func (b *bench) measure(runs int, jobs ...job) ([]timing, error) {
	walls, timings := make([][]time.Duration, len(jobs)), make([]timing, len(jobs))
	for range runs {
		for i, j := range jobs {
			t, err := b.once(j)
			if err != nil {
				return nil, err
			}
			walls[i], timings[i].peakBytes = append(walls[i], t.wall), max(timings[i].peakBytes, t.peakBytes)
		}
	}
	for i := range timings {
		slices.Sort(walls[i])
		timings[i].wall = walls[i][runs/2]
	}
	return timings, nil
}

// section starts a table, unless --only leaves it out.
func (b *bench) section(title string, columns ...string) bool {
	if !strings.Contains(strings.ToLower(title), strings.ToLower(b.only)) {
		return false
	}
	fmt.Printf("\n## %s\n\n", title)
	if len(columns) > 0 {
		row(columns...)
		fmt.Println(strings.Repeat("|---", len(columns)) + "|")
	}
	return true
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
