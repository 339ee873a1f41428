package codex

import (
	"errors"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// Homes has one file for each scope: Codex has no personal file beside a project's.
func (v *view) Homes(scope scopes.Scope, server string) []config.Home {
	for _, l := range v.layers {
		if l.scope != scope || l.origin == config.FromSystem || l.trust == distrusted {
			continue
		}
		home := config.Home{At: l.file.At(serversKey, server)}
		if l.trust == undecided {
			home.Caveat = "starts it only once you trust this folder"
		}
		return []config.Home{home}
	}
	return nil
}

// Refer uses the keys that name a variable, since Codex expands none.
func (v *view) Refer(entry *edit.Doc, secret config.Secret) (*edit.Doc, string, error) {
	name, variable := secret.Key[len(secret.Key)-1], edit.Of(secret.Variable)
	var err error
	switch {
	case secret.Under("env_vars", "env_http_headers"):
		return entry, "", nil
	case secret.Under("env"):
		secret.Variable = name
		entry, err = entry.Insert(edit.Key{"env_vars"}, -1, edit.Of(name))
	case secret.Under("http_headers") && secret.Lead == "":
		entry, err = entry.Set(edit.Key{"env_http_headers"}, edit.Field{Name: name, Value: variable})
	case secret.Under("http_headers") && strings.EqualFold(name, "Authorization"):
		entry, err = entry.Set(nil, edit.Field{Name: "bearer_token_env_var", Value: variable})
	default:
		err = errors.New("it reads variables only for env and http_headers")
	}
	if err != nil {
		return nil, "", err
	}
	if len(entry.Get(secret.Key[0]).Members()) == 1 {
		entry, err = entry.Delete(nil, secret.Key[0])
	} else {
		entry, err = entry.Delete(secret.Key[:1], name)
	}
	return entry, secret.Variable, err
}
