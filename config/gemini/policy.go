package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/scopes"
)

// A rule's rank is its tier plus its priority, from 0 to 999. Settings become rules in the user's tier.
const (
	extensionTier, userTier, adminTier = 2000, 4000, 5000

	rankServerExcluded = userTier + 900
	rankToolExcluded   = userTier + 400
	rankToolConfirmed  = userTier + 350
	rankToolAllowed    = userTier + 300
	rankCoreTool       = userTier + 250
	rankNotCore        = userTier + 240
	rankServerTrusted  = userTier + 200
	rankServerAllowed  = userTier + 100
)

// policy holds the rules by the name or pattern that they match. A tool whose strongest rule denies it is not sent.
type policy map[string][]rule

type rule struct {
	rank    int
	server  string // "" for any
	verdict config.Verdict
}

func (p policy) add(name string, r rule) { p[name] = append(p[name], r) }

func (p policy) decide(server, wire string) config.Verdict {
	if len(p) == 0 {
		return config.Verdict{}
	}
	names := []string{wire, "*", prefix + "*", wildcard(server)}
	if !strings.HasPrefix(wire, prefix+server+"_") {
		// The wildcard is compared with the rewritten name, so it misses a server whose own name is rewritten.
		names = names[:3]
	}
	best := rule{rank: -1}
	for _, name := range names {
		for _, r := range p[name] {
			if r.rank > best.rank && (r.server == "" || r.server == "*" || r.server == server) {
				best = r
			}
		}
	}
	return best.verdict
}

func (v *view) readPolicy() policy {
	p := policy{}
	v.readPolicyFiles(p, adminTier, append(v.paths("adminPolicyPaths"), filepath.Join(v.SystemDir(), "policies"))...)
	if paths := v.paths("policyPaths"); len(paths) > 0 {
		v.readPolicyFiles(p, userTier, paths...)
	} else {
		v.readPolicyFiles(p, userTier, filepath.Join(v.UserDir, "policies"))
	}
	for _, extension := range v.Extensions {
		v.readPolicyFiles(p, extensionTier, filepath.Join(extension.Dir, "policies"))
	}
	for _, list := range v.excludedServers {
		if list.Has("*") {
			p.add(prefix+"*", rule{rank: rankServerExcluded, verdict: list.DeniesByPattern("*")})
		}
	}
	for _, list := range v.Lists("tools", "exclude") {
		for _, name := range list.Names() {
			if strings.HasSuffix(name, "*") {
				p.add(name, rule{rank: rankToolExcluded, verdict: list.DeniesByPattern(name)})
			}
		}
	}
	if core := v.Value("tools", "core"); core.Node.Exists() {
		p.add("*", rule{rank: rankNotCore, verdict: config.Verdict{Off: true, Why: "not in tools.core", At: core}})
	}
	if len(p) > 0 {
		v.addExceptions(p)
	}
	return p
}

// addExceptions adds the settings that can outrank a denial.
func (v *view) addExceptions(p policy) {
	for key, rank := range map[string]int{"confirmationRequired": rankToolConfirmed, "allowed": rankToolAllowed, "core": rankCoreTool} {
		for _, name := range v.Value("tools", key).Node.Strings() {
			p.add(name, rule{rank: rank})
		}
	}
	for _, entry := range v.Setup().Servers {
		if v.Value("mcpServers", entry.Name).Node.Get("trust").IsTrue() {
			p.add(wildcard(entry.Name), rule{rank: rankServerTrusted})
		}
	}
	for _, server := range v.Value("mcp", "allowed").Node.Strings() {
		p.add(wildcard(server), rule{rank: rankServerAllowed})
	}
}

func (v *view) paths(key string) []string {
	var paths []string
	for _, list := range v.Lists(key) {
		for _, path := range list.Names() {
			paths = append(paths, v.Files.Host.Abs(path))
		}
	}
	return paths
}

func (v *view) readPolicyFiles(p policy, tier int, dirsOrFiles ...string) {
	for _, source := range dirsOrFiles {
		paths := []string{source}
		if !strings.HasSuffix(source, ".toml") {
			paths = v.Files.Find(source, ".toml", false)
		}
		for _, path := range paths {
			if file := v.Files.Load(path); file.Err != nil {
				v.Skip(file)
			} else {
				v.readRules(p, tier, file)
			}
		}
	}
}

// readRules takes the rules that hold for the main agent of an interactive run in the default approval mode.
func (v *view) readRules(p policy, tier int, file *config.File) {
	for _, node := range file.Get("rule").Items() {
		for _, name := range append(layered.OneOrMore(node.Get("toolName")), node.Get("mcpName").Str()) {
			v.guarded[name] = true
		}
		priority, modes := node.Get("priority"), node.Get("modes").Strings()
		if !priority.Exists() || priority.Float() < 0 || priority.Float() > 999 || node.Get("subagent").Exists() ||
			node.Get("interactive").IsFalse() || len(modes) > 0 && !slices.Contains(modes, "default") {
			continue
		}
		r := rule{rank: tier + int(priority.Float()), server: node.Get("mcpName").Str()}
		denies := node.Get("decision").Str() == "deny"
		if denies {
			// A denial that depends on more than the name is not counted, so that no tool is wrongly shown as off.
			if slices.ContainsFunc([]string{"argsPattern", "commandPrefix", "commandRegex", "toolAnnotations"},
				func(key string) bool { return node.Get(key).Exists() }) {
				continue
			}
			r.verdict = config.Verdict{Off: true, Why: "denied by a policy", Scope: scopes.Global,
				At: config.Ref{File: file, Key: []string{"rule"}, Node: node}}
		}
		for _, name := range layered.OneOrMore(node.Get("toolName")) {
			if r.server != "" && (r.server != "*" || name != "*") {
				name = prefix + r.server + "_" + name
			}
			p.add(name, r)
		}
	}
}
