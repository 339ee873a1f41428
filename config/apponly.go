package config

import (
	"bytes"
	"slices"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

// AppOnly reports whether a tool's _meta keeps it for the server's own interface, away from the model.
func AppOnly(tool *mcpprobe.Tool) bool {
	if !bytes.Contains(tool.Definition, []byte(`visibility":[`)) {
		return false
	}
	audience := gjson.GetBytes(tool.Definition, "_meta.ui.visibility")
	return audience.IsArray() && !slices.ContainsFunc(audience.Array(), func(who gjson.Result) bool { return who.Str == "model" })
}
