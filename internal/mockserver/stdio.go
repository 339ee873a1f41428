package mockserver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"
)

// Serve answers the messages on in, one a line, until it ends.
func (s *Server) Serve(in io.Reader, out io.Writer) {
	session, lines := s.newSession(), bufio.NewReader(in)
	for {
		line, err := lines.ReadBytes('\n')
		session.handle(line, func(message string) { fmt.Fprintln(out, message) })
		if err != nil {
			return
		}
	}
}

// process is how the mock-server command behaves as a process, apart from the protocol.
type process struct {
	banner, later, forCapable []string
	stderr, describe, pidFile string
	stderrBytes, exit         int
	stubborn, wrap            bool
	linger                    time.Duration
}

// Main is the command `mock-server [FLAG...] TOOL...` or `mock-server [FLAG...] @catalog.json`; --help lists the flags.
func Main() int {
	var s Server
	var p process
	flags := pflag.NewFlagSet("mock-server", pflag.ExitOnError)
	flags.StringVar(&s.Name, "name", "", "the name that the server gives itself")
	flags.StringVar(&s.Instructions, "instructions", "", "the server's instructions; $NAME is expanded")
	flags.StringVar(&p.describe, "describe", "", "the description of each named tool; $NAME is expanded")
	flags.BoolVar(&s.Resources, "resources", false, "announce resources")
	flags.IntVar(&s.ResultBytes, "result-bytes", 0, "size of a call's result")
	flags.IntVar(&s.PageSize, "page-size", 0, "tools on a page")
	flags.StringVar((*string)(&s.Cursor), "cursor", "", "get paging wrong: empty, sloppy, repeat or endless")
	flags.StringArrayVar(&p.later, "later", nil, "a tool that appears after the first listing")
	flags.StringArrayVar(&p.forCapable, "for-capable", nil, "a tool for clients with roots and elicitation only")
	flags.BoolVar(&s.NoTools, "no-tools", false, "do not know tools/list")
	flags.StringVar(&s.Ask, "ask", "", "a request to send before the first listing")
	flags.StringVar(&s.Hang, "hang", "", "a method never to answer")
	flags.StringVar(&s.Refuse, "refuse", "", "a method to answer with an error")
	flags.DurationVar(&s.Delay, "delay", 0, "time before the answer to initialize")
	flags.BoolVar(&s.OnlyDiscover, "only-discover", false, "refuse initialize, and answer server/discover")
	flags.StringArrayVar(&p.banner, "banner", nil, "a line to print on stdout first")
	flags.IntVar(&p.stderrBytes, "stderr-bytes", 0, "bytes of noise to print on stderr first")
	flags.StringVar(&p.stderr, "stderr", "", "a line to print on stderr first; $NAME is expanded, and $@ is the arguments")
	flags.IntVar(&p.exit, "exit", -1, "exit with this status instead of serving")
	flags.StringVar(&p.pidFile, "pid-file", "", "a file that gets a line with the process id at each start")
	flags.DurationVar(&p.linger, "linger", 0, `time to clean up after the end of input; then the pid file gets "done"`)
	flags.BoolVar(&p.stubborn, "stubborn", false, "ignore the end of input and SIGTERM")
	flags.BoolVar(&p.wrap, "wrap", false, "serve from a child process, as npx does")
	flags.String("token", "", "ignored; a place to plant a secret")
	_ = flags.Parse(os.Args[1:])

	if err := p.run(&s, flags.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "mock-server:", err)
		return 1
	}
	return max(p.exit, 0)
}

func (p *process) run(s *Server, words []string) error {
	if p.wrap {
		child := exec.Command(os.Args[0], slices.DeleteFunc(os.Args[1:], func(arg string) bool { return arg == "--wrap" })...)
		child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
		return child.Run()
	}
	if p.stubborn {
		signal.Ignore(syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE, os.Interrupt)
	}
	if err := p.note(fmt.Sprint(os.Getpid())); err != nil {
		return err
	}
	if err := p.load(s, words); err != nil {
		return err
	}
	for _, line := range p.banner {
		fmt.Println(line)
	}
	const noise = "still warming up...\n"
	fmt.Fprint(os.Stderr, strings.Repeat(noise, p.stderrBytes/len(noise)))
	if p.stderr != "" {
		fmt.Fprintln(os.Stderr, expand(p.stderr))
	}
	if p.exit >= 0 {
		return nil
	}
	s.Serve(os.Stdin, os.Stdout)
	if p.stubborn {
		// Long enough to fail any test, without staying for ever after one that failed.
		time.Sleep(time.Minute)
	}
	if p.linger > 0 {
		time.Sleep(p.linger)
		return p.note("done")
	}
	return nil
}

func (p *process) load(s *Server, words []string) error {
	s.Instructions, s.Later, s.ForCapable = expand(s.Instructions), Tools(p.later...), Tools(p.forCapable...)
	for _, word := range words {
		path, isFile := strings.CutPrefix(word, "@")
		switch {
		case isFile:
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			for _, tool := range gjson.GetBytes(data, "tools").Array() {
				s.Tools = append(s.Tools, json.RawMessage(tool.Raw))
			}
			s.Instructions += gjson.GetBytes(data, "instructions").Str
		case p.describe != "":
			s.Tools = append(s.Tools, Described(word, expand(p.describe)))
		default:
			s.Tools = append(s.Tools, Tool(word))
		}
	}
	return nil
}

func (p *process) note(line string) error {
	if p.pidFile == "" {
		return nil
	}
	file, err := os.OpenFile(p.pidFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintln(file, line)
	return err
}

func expand(s string) string {
	return os.Expand(s, func(name string) string {
		if name == "@" {
			return strings.Join(os.Args[1:], " ")
		}
		return os.Getenv(name)
	})
}
