package gemini

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcptrim/config"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
)

// finisher returns the last step of starting a server: the CLI keeps what looks secret out of its environment, and
// expands env and headers once more against what is left, this time with nothing for a variable that is unset.
func finisher(environment []string) func(*mcpprobe.Target) {
	inherited := sync.OnceValue(func() []string {
		return slices.Clip(append(slices.DeleteFunc(environment, withheld), "GEMINI_CLI=1"))
	})
	return func(target *mcpprobe.Target) {
		target.Inherited = inherited()
		expand := config.Dollars{Bare: true, Lookup: func(name string) (string, bool) {
			return host.Host{Env: target.Inherited}.Getenv(name), true
		}}.For(&config.Entry{})
		again := config.Expand(mcpprobe.Target{Env: target.Env, Headers: target.Headers}, expand)
		target.Env, target.Headers = again.Env, again.Headers
		maps.DeleteFunc(target.Env, func(name, _ string) bool { return config.LoadsCode(name) })
	}
}

// withheld reports whether a NAME=VALUE of the CLI's own environment is kept from servers.
func withheld(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	name = strings.ToUpper(name)
	switch {
	case strings.HasPrefix(name, "GEMINI_CLI_"):
		return false
	case looksSecret(value):
		return true
	case strings.HasPrefix(name, "GIT_CONFIG_"):
		return false
	}
	switch name {
	case "AWS_DEFAULT_REGION", "AZURE_CLIENT_ID", "AZURE_TENANT_ID", "CLIENT_ID", "CONNECTION_STRING", "DATABASE_URL", "DB_URI",
		"FIREBASE_PROJECT_ID", "GOOGLE_CLOUD_ACCOUNT", "GOOGLE_CLOUD_PROJECT", "SLACK_WEBHOOK_URL", "TWILIO_ACCOUNT_SID":
		return true
	}
	return containsAny(name, "AUTH", "CERT", "CREDENTIAL", "CREDS", "KEY", "PASSWD", "PASSWORD", "PRIVATE", "SECRET", "TOKEN")
}

var secretValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----begin (\w+ private key|certificate)|(https?|ftp|smtp)://[^\s:]+:[^\s@]+@|(gh[oprsu]|github_pat)_\w{36}|` +
		`aizasy[\w-]{33}|akia[a-z\d]{16}|eyj[\w-]*\.[\w-]*\.|[rs]k_(live|test)_[a-z\d]{24}|xox[abpr]-[a-z\d-]`)
})

// looksSecret spares nearly every value the pattern, since a plan asks about the whole environment at each place.
func looksSecret(value string) bool {
	value = strings.ToLower(value)
	return containsAny(value, "-----", "@", "gh", "github_", "aiza", "akia", "eyj", "k_", "xox") && secretValue().MatchString(value)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
