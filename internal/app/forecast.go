package app

import (
	"slices"
	"sync"

	"mcptrim/internal/memo"
	"mcptrim/scopes"
)

// forecast is one server's rules with some edits made. Rules on different servers never compete, so a key press costs
// only the server that it touches, however many edits are pending on others.
type forecast struct {
	edits     []RuleEdit
	rules     []scopes.Rule
	resolvers memo.Map[scopes.Launch, *scopes.Resolver]
}

// forecasts keeps the latest of each server. It is locked, since sheets are made side by side.
type forecasts struct {
	sync.Mutex
	latest map[string]*forecast
}

// forecast returns a server's under those of the pending edits that are about it.
func (w *Workspace) forecast(server string, pending []RuleEdit) *forecast {
	w.forecasts.Lock()
	defer w.forecasts.Unlock()
	if last := w.forecasts.latest[server]; last != nil && last.isOf(server, pending) {
		return last
	}
	f := &forecast{}
	for i := range pending {
		if pending[i].Rule.Server == server {
			f.edits = append(f.edits, pending[i])
		}
	}
	for i := range w.rules {
		if w.rules[i].Server == server {
			f.rules = append(f.rules, w.rules[i])
		}
	}
	f.rules = w.editRules(f.rules, f.edits, Auto)
	w.forecasts.latest[server] = f
	return f
}

func (f *forecast) isOf(server string, pending []RuleEdit) bool {
	rest := f.edits
	for i := range pending {
		if edit := &pending[i]; edit.Rule.Server == server {
			if len(rest) == 0 || !edit.Same(rest[0]) || !slices.Equal(edit.Rule.Members, rest[0].Rule.Members) {
				return false
			}
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

func (f *forecast) resolver(launch scopes.Launch) *scopes.Resolver {
	return f.resolvers.Get(launch, func() *scopes.Resolver { return scopes.Resolve(f.rules, launch) })
}
