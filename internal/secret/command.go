package secret

import (
	"path"
	"strings"

	"mcptrim/internal/text"
)

// The words that tell how a command line is built. A launcher's subject is the package, script or image that it runs.
const (
	containerLaunchers = " docker podman nerdctl "
	launchers          = containerLaunchers + "npx pnpx bunx npm pnpm yarn bun deno node tsx ts-node uv uvx pipx poetry python py " +
		"ruby php perl java dotnet dnx go cargo env exec sudo wsl cmd sh bash zsh dash fish pwsh powershell "
	subcommands = " run exec dlx tool compose mcp serve server start stdio "
	// valueFlags take a value when given to a launcher. Its other flags are taken for switches.
	valueFlags = " --from --with --directory --python --package -p --project -r --require --import --loader --env-file " +
		"--index --index-url --registry --prefix --cwd -cp "
	// containerSwitches take no value. The other flags of a container launcher do.
	containerSwitches = " -i -t -it -d -q --rm --init --interactive --privileged --read-only "
	scriptFlags       = " -c -lc -ic -ec -e --eval /c -command "
	scriptOperators   = ";&|()\n`"
)

var (
	flagName    = pattern(`^(--[A-Za-z][\w.-]*|-[a-z]{1,6}|-[A-Za-z]|-Command|-NoProfile|-File)(=|$)`)
	assignment  = pattern(`^[A-Za-z_][\w.-]*(=|: )`)
	packageName = pattern(`^(@[a-z0-9][\w.-]*/[a-z0-9][\w.-]*(@[\w.^~-]+)?|[^\s=:]+\.([mc]?[jt]s|py|rb|sh|php|jar|dll|exe|ps1))$`)
	pathStart   = pattern(`^(\.{1,2}$|(\.{0,2}|~|[A-Za-z]:)[/\\])`)
	scriptWord  = pattern(`(?:"[^"]*"|'[^']*'|[^\s<>` + scriptOperators + `])+|[` + scriptOperators + `]`)
)

func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// Command returns a command line as it would be typed, with Words applied.
func Command(program string, args []string) string {
	shown := Words(append([]string{program}, args...))
	for i, word := range shown {
		if bare := strings.ReplaceAll(word, Hidden, "_"); text.Shell(bare) != bare {
			shown[i] = text.Shell(word)
		}
	}
	return strings.Join(shown, " ")
}

// Words returns a program and its arguments, one for one, with values hidden. The program, the package, script or image
// that it runs, flag names, hosts and ordinary paths remain: they are what somebody who approves it has to see.
func Words(words []string) []string {
	return maskWords(words, func(string, string) {})
}

// hider is told of each value that is hidden in whole or part, with the name that it was given under.
type hider func(name, value string)

func maskWords(words []string, hide hider) []string {
	shown := make([]string, len(words))
	wantSubject, container := true, false
	for i, word := range words {
		flag := ""
		if i > 0 && (strings.HasPrefix(words[i-1], "-") || words[i-1] == "/c") && !strings.Contains(words[i-1], "=") {
			flag = words[i-1]
		}
		switch {
		case wantSubject && !container && among(scriptFlags, strings.ToLower(flag)) && strings.ContainsAny(word, " ;(|"),
			i == 0 && strings.Contains(word, " -") && !strings.ContainsAny(word, `"'`):
			shown[i], wantSubject = maskScript(word, hide), false
		case named(flag) && !strings.HasPrefix(word, "--"):
			hide(flag, word)
			shown[i] = Hidden
		case strings.HasPrefix(word, "-") || word == "/c":
			shown[i] = maskFlag(word, hide)
		case !wantSubject || assignment().MatchString(word) && !strings.Contains(word, "=="):
			shown[i] = maskValue(flag, word, hide)
		default:
			shown[i] = maskSubject(word, hide)
			program := ProgramName(word)
			isValue := among(valueFlags, flag) || container && flag != "" && !among(containerSwitches, flag)
			wantSubject = isValue || among(launchers, program) && !container || i > 0 && among(subcommands, word)
			container = container || among(containerLaunchers, program)
		}
	}
	return shown
}

// ProgramName reduces C:\bin\Python3.12.exe to python.
func ProgramName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	return strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), "0123456789.")
}

func maskFlag(word string, hide hider) string {
	name := flagName().FindString(word)
	switch {
	case len(word) <= len("--") || name == word:
		return word
	case name == "":
		hide("", word[2:])
		return word[:2] + Hidden
	}
	return name + maskValue(strings.TrimSuffix(name, "="), word[len(name):], hide)
}

func maskSubject(word string, hide hider) string {
	switch {
	case isURL(word):
		return maskValue("", word, hide)
	case strings.ContainsAny(word, `/\`):
		return knownToken().ReplaceAllString(word, Hidden)
	case Likely("", word):
		hide("", word)
		return Hidden
	}
	return word
}

func maskValue(name, word string, hide hider) string {
	shown := Hidden
	switch lead := assignment().FindString(word); {
	case named(name):
	case word == "" || among(subcommands, word):
		return word
	case isURL(word):
		shown = URL(word)
	case packageName().MatchString(word):
		return maskSubject(word, hide)
	case pathStart().MatchString(word):
		shown = maskPath(word)
	case lead != "" && !strings.HasSuffix(word, "="):
		hide(strings.TrimRight(lead, "=: "), word[len(lead):])
		return lead + Hidden
	}
	if shown != word {
		hide(name, word)
	}
	return shown
}

// maskScript treats each command of a shell script as a command line of its own, and keeps what lies between them.
func maskScript(script string, hide hider) string {
	spans := scriptWord().FindAllStringIndex(script, -1)
	var shown, command []string
	flush := func() {
		// Quotes at the start hold a string of some other language more often than a program.
		if len(command) > 0 && strings.ContainsAny(command[0][:1], `"'`) && !strings.Contains(command[0], "/") {
			hide("", strings.Trim(command[0], `"'`))
			command[0] = Hidden
		}
		shown = append(shown, maskWords(command, func(name, value string) { hide(name, strings.Trim(value, `"'`)) })...)
		command = nil
	}
	for _, span := range spans {
		if word := script[span[0]:span[1]]; len(word) == 1 && strings.Contains(scriptOperators, word) {
			flush()
			shown = append(shown, word)
		} else {
			command = append(command, word)
		}
	}
	flush()
	var out strings.Builder
	end := 0
	for i, span := range spans {
		out.WriteString(script[end:span[0]] + shown[i])
		end = span[1]
	}
	return out.String() + script[end:]
}
