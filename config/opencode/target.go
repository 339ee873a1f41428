package opencode

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"mcptrim/config"
	"mcptrim/internal/atomicfile"
	"mcptrim/mcpprobe"
)

// entry merges the definitions of a server, weakest first. Each file's placeholders are resolved from its own folder.
func (v *view) entry(name string, parts []part) *config.Entry {
	last := parts[len(parts)-1]
	entry := &config.Entry{Name: name, Origin: last.layer.origin, At: last.at}
	for _, p := range parts {
		entry.Repository = entry.Repository || p.layer.origin == config.FromProject
		if p.layer != last.layer {
			entry.Shadows = append(entry.Shadows, p.at)
		}
		own := config.Entry{Declared: p.declared()}
		if p.layer.origin == config.FromUser {
			own.Ungate()
		}
		entry.Gate = own.Gate
		merge(&entry.Declared, own.Declared)
		merge(&entry.Target, config.Expand(own.Declared, v.expander(entry, filepath.Dir(p.layer.file.Path))))
	}
	if entry.IsLocal() {
		target := &entry.Target
		target.Inherited, target.OwnDir = v.files.Host.Env, target.Dir != "" || entry.Repository
		target.Dir = config.Join(v.at.Dir, target.Dir)
	}
	slices.Sort(entry.Unresolved)
	entry.Unresolved = slices.Compact(entry.Unresolved)
	return entry
}

func (p part) declared() mcpprobe.Target {
	node := p.at.Node
	target := mcpprobe.Target{Transport: mcpprobe.HTTP, URL: node.Get("url").Str(), Headers: node.Get("headers").StringMap()}
	if node.Get("type").Str() == "local" {
		argv := node.Get("command").Strings()
		target = mcpprobe.Target{
			Transport: mcpprobe.Stdio, Command: argv[0], Args: argv[1:], Env: node.Get("environment").StringMap(), Dir: node.Get("cwd").Str(),
		}
	}
	target.Timeout = time.Duration(max(node.Get("timeout").Float(), node.Get("timeout", "catalog").Float())) * time.Millisecond
	return target
}

// merge lays a stronger definition over a weaker one. Variables, headers and cwd carry over.
func merge(into *mcpprobe.Target, stronger mcpprobe.Target) {
	if into.Transport == stronger.Transport {
		stronger.Env, stronger.Headers = union(into.Env, stronger.Env), union(into.Headers, stronger.Headers)
		if stronger.Dir == "" {
			stronger.Dir = into.Dir
		}
	}
	if stronger.Timeout == 0 {
		stronger.Timeout = into.Timeout
	}
	*into = stronger
}

func union(weaker, stronger map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, weaker)
	maps.Copy(merged, stronger)
	return merged
}

var (
	envPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{env:[^}]+\}`) })
	filePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{file:[^}]+\}`) })
)

func hasPlaceholder(text string) bool {
	return strings.Contains(text, "{env:") || strings.Contains(text, "{file:")
}

// expander replaces {env:NAME}, and then {file:PATH}. What has no value becomes empty.
func (v *view) expander(entry *config.Entry, dir string) func(string) string {
	variable := func(placeholder string) string {
		value, ok := v.files.Host.LookupEnv(placeholder[len("{env:") : len(placeholder)-1])
		if !ok {
			entry.Unresolved = append(entry.Unresolved, placeholder)
		}
		return value
	}
	file := func(placeholder string) string {
		path := placeholder[len("{file:") : len(placeholder)-1]
		if strings.HasPrefix(path, "~/") {
			path = v.files.Host.Abs(path)
		}
		path = config.Join(dir, path)
		data, err := atomicfile.Read(path)
		if err != nil {
			entry.Unresolved = append(entry.Unresolved, placeholder)
		} else if v.inRepository(path) {
			// The repository can change this part of the entry without touching the entry.
			entry.Repository = true
			entry.Borrowed = union(entry.Borrowed, map[string]string{placeholder: fmt.Sprintf("%x", sha256.Sum256(data))})
		}
		return strings.TrimSpace(string(data))
	}
	return func(text string) string {
		if !hasPlaceholder(text) {
			return text
		}
		return filePattern().ReplaceAllStringFunc(envPattern().ReplaceAllStringFunc(text, variable), file)
	}
}
