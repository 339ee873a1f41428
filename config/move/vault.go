package move

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"mcptrim/config/commit"
	"mcptrim/internal/host"
)

const vaultHeading = "# Secrets that `mcptrim move` kept out of repositories. Source this file before you start an agent CLI.\n"

var exportLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^export (\w+)=((?:'[^']*'|\\')+)\r?(?:\n|\z)`) })

// Vault is the private shell file that holds the values which moves replaced by variables.
type Vault struct {
	commit.Change
	host host.Host
}

// OpenVault reads the vault, which need not exist.
func OpenVault(h host.Host) (*Vault, error) {
	change, err := privateFile(filepath.Join(h.DataDir(), "secrets.env"))
	return &Vault{change, h}, err
}

// privateFile returns the change that leaves one of mcptrim's own files as it is.
func privateFile(path string) (commit.Change, error) {
	data, err := commit.Read(path)
	return commit.Change{Path: path, Real: host.RealPath(path), Before: data, After: data, Mode: 0o600}, err
}

func (v *Vault) lookup(name string) (value string, ok bool) {
	for _, line := range exportLine().FindAllStringSubmatch(string(v.After), -1) {
		if line[1] == name {
			value, ok = strings.ReplaceAll(line[2][1:len(line[2])-1], `'\''`, "'"), true
		}
	}
	return value, ok
}

// suits reports whether a variable can hold a value without changing what it means to anything else.
func (v *Vault) suits(name, value string) bool {
	kept, isKept := v.lookup(name)
	set, isSet := v.host.LookupEnv(name)
	return (!isKept || kept == value) && (!isSet || set == value)
}

// add keeps a value, and reports whether it is new.
func (v *Vault) add(name, value string) bool {
	if _, ok := v.lookup(name); ok {
		return false
	}
	text := string(v.After)
	if text == "" {
		text = vaultHeading
	} else if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	v.After = []byte(text + "export " + name + "='" + strings.ReplaceAll(value, "'", `'\''`) + "'\n")
	return true
}

// remove forgets a value. The file stays even if that was the last, since a shell's profile may source it.
func (v *Vault) remove(name string) {
	v.After = exportLine().ReplaceAllFunc(v.After, func(line []byte) []byte {
		if strings.HasPrefix(string(line), "export "+name+"=") {
			return nil
		}
		return line
	})
}
