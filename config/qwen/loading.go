package qwen

import (
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/config/internal/layered"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

const alwaysLoadKey = "alwaysLoadTools"

// searchOff says what keeps Qwen Code from deferring tools, or nil. It needs both of its tools for that.
func (v *view) searchOff() *config.Loading {
	if enabled := v.Value("tools", "toolSearch", "enabled"); enabled.Node.IsFalse() {
		return &config.Loading{UpFront: true, Why: "tools.toolSearch.enabled is false", At: enabled}
	}
	lists := slices.Concat(v.Lists("tools", "disabled"), v.Lists("tools", "exclude"), v.Lists("permissions", "deny"))
	for _, tool := range []string{"tool_search", "tool_call"} {
		if verdict := v.Denies(lists, tool); verdict.Off {
			return &config.Loading{UpFront: true, Why: tool + " is " + verdict.Why, At: verdict.At}
		}
	}
	return nil
}

// Loading says whether the main agent gets a tool's definition up front.
func (v *view) Loading(entry *config.Entry, tool *mcpprobe.Tool) config.Loading {
	if entry.At.Node.Get(alwaysLoadKey).IsTrue() {
		return config.Loading{UpFront: true, Why: alwaysLoadKey + " on the server", At: entry.At.Child(alwaysLoadKey)}
	}
	if len(v.visible) > 0 {
		if listed := v.Denies(v.visible, wireName(entry.Name, tool.Name)); listed.Off {
			return config.Loading{UpFront: true, Why: listed.Why, At: listed.At}
		}
	}
	if search := v.Setup().Search; search != nil {
		return *search
	}
	return config.Loading{}
}

// enableSearch overrides tools.toolSearch.enabled, and takes the search tools out of the file's own deny lists.
func (v *view) enableSearch(file *config.File) []config.Mark {
	var marks []config.Mark
	key := edit.Key{"tools", "toolSearch", "enabled"}
	if v.Value(key...).Node.IsFalse() {
		marks = append(marks, file.Set(key, true))
	}
	return append(marks, file.List(scopes.Global, "tools", "disabled").Drop("tool_search", "tool_call")...)
}

func (v *view) changeLoading(edits *config.Edits, file *config.File, want *config.Want, change config.Change) {
	entry := change.Entry
	always := entry.At.Child(alwaysLoadKey)
	visible := file.List(scopes.Global, "tools", "visible")
	if len(change.Preload) > 0 {
		if change.Whole && layered.Holds(file, entry) && entry.Origin == config.FromUser {
			edits.Add(file.Set(always.Key, true))
		} else {
			edits.Add(visible.Add(v.WireNames(entry, change.Preload)...)...)
		}
	}
	if len(change.Defer) == 0 {
		return
	}
	edits.Add(visible.Drop(v.WireNames(entry, change.Defer)...)...)
	switch {
	case v.Setup().Search != nil && !want.Search:
		edits.Refuse(entry, title+" defers nothing while "+v.Setup().Search.Why)
	case !always.Node.IsTrue():
		edits.Refuse(entry, "tools.visible only adds up; take the tool out of the wider list")
	case !v.mayEdit(file, want, entry):
		edits.Refuse(entry, "only the file that defines the server can switch "+alwaysLoadKey+" off")
	default:
		edits.Add(entry.At.File.Set(always.Key, false))
		noteApproval(edits, entry)
		if !change.Whole {
			rest := slices.DeleteFunc(slices.Clone(want.Known(entry)), func(tool string) bool { return slices.Contains(change.Defer, tool) })
			edits.Add(visible.Add(v.WireNames(entry, rest)...)...)
		}
	}
}
