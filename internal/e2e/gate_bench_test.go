//go:build unix

package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	initializeLine = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}` + "\n"
	listLine       = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n"
	callLine       = `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"tool_299","arguments":{"id":"1"}}}` + "\n"
)

// BenchmarkGate runs one server bare and behind the real program, turn about, and reports what the gate adds.
// The server lists 300 tools in about 450 kB, and the policy switches 100 of them off.
func BenchmarkGate(b *testing.B) {
	home := b.TempDir()
	program := filepath.Join(home, "mcptrim")
	if said, err := exec.Command("go", "build", "-o", program, "mcptrim").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, said)
	}
	server, rules := []string{"mock-server", "--describe", strings.Repeat("Reads one page of the wiki. ", 50)}, []string{}
	for i := range 300 {
		if server = append(server, fmt.Sprint("tool_", i)); i < 100 {
			rules = append(rules, fmt.Sprintf(`{"state":"off","server":"wiki","tool":"tool_%d","scope":"global"}`, i))
		}
	}
	filtering := gateWords(b, program, strings.Join(rules, ","))
	slimming := gateWords(b, program, strings.Join(append(rules, `{"state":"terse","server":"wiki","scope":"global"}`), ","))

	for _, c := range []struct {
		name string
		gate []string
	}{{"filter", filtering}, {"slim", slimming}} {
		b.Run(c.name+"/start", func(b *testing.B) {
			var greeted, listed, worked [2][]time.Duration
			for b.Loop() {
				for side, words := range [][]string{server, slices.Concat(c.gate, server)} {
					began := time.Now()
					s := startStdio(b, home, words...)
					s.ask(b, initializeLine)
					greeted[side] = append(greeted[side], time.Since(began))
					s.ask(b, listLine)
					listed[side] = append(listed[side], time.Since(began))
					s.stop()
					worked[side] = append(worked[side], s.ProcessState.UserTime()+s.ProcessState.SystemTime())
				}
			}
			b.ReportMetric(added(greeted, 50), "added-ms-to-greeting")
			b.ReportMetric(added(listed, 50), "added-ms-to-list")
			b.ReportMetric(added(worked, 50), "added-cpu-ms")
		})
		for _, resultBytes := range []int{1000, 100_000} {
			b.Run(fmt.Sprintf("%s/call-%dB", c.name, resultBytes), func(b *testing.B) {
				words := slices.Concat(server, []string{"--result-bytes", strconv.Itoa(resultBytes)})
				sides := [2]stdio{startStdio(b, home, words...), startStdio(b, home, slices.Concat(c.gate, words)...)}
				for _, s := range sides {
					defer s.stop()
					s.ask(b, initializeLine)
					s.ask(b, listLine)
				}
				var took [2][]time.Duration
				for b.Loop() {
					for side, s := range sides {
						began := time.Now()
						s.ask(b, callLine)
						took[side] = append(took[side], time.Since(began))
					}
				}
				b.ReportMetric(added(took, 50), "added-ms-p50")
				b.ReportMetric(added(took, 99), "added-ms-p99")
				reportResident(b, sides[1].Process.Pid)
			})
		}
	}
}

func (s stdio) ask(b *testing.B, request string) {
	_, _ = io.WriteString(s.in, request)
	if answer, err := s.out.ReadString('\n'); err != nil || !strings.Contains(answer[:min(40, len(answer))], `"result"`) {
		b.Fatalf("%v: %.200s", err, answer)
	}
}

func (s stdio) stop() {
	s.in.Close()
	s.end()
}

// added returns by how many milliseconds a percentile of the gated times passes that of the bare ones.
func added(times [2][]time.Duration, percentile int) float64 {
	at := func(side int) time.Duration {
		return slices.Sorted(slices.Values(times[side]))[len(times[side])*percentile/100]
	}
	return (at(1) - at(0)).Seconds() * 1000
}

// reportResident gives a process's resident memory now, at its peak, and less the program's shared pages, where the
// system tells it.
func reportResident(b *testing.B, pid int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for field, unit := range map[string]string{"VmRSS:": "resident-MB", "VmHWM:": "peak-MB", "RssAnon:": "private-MB"} {
		_, value, _ := strings.Cut(string(status), field)
		var kibibytes float64
		if _, err := fmt.Sscan(value, &kibibytes); err == nil {
			b.ReportMetric(kibibytes*1024/1e6, unit)
		}
	}
}
