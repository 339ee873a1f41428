package edit

import "strings"

type tomlEditor struct{ *Doc }
type yamlEditor = tomlEditor

func (e tomlEditor) parse() error                     { return e.errorAt(0, "this format is not read yet") }
func (tomlEditor) spelling(*Node) string              { return "" }
func (tomlEditor) replace(place, int, *Node) []splice { return nil }
func (tomlEditor) add(place, int, []entry) []splice   { return nil }
func (tomlEditor) drop(place, []int) []splice         { return nil }
func commaEntries(*Node) []entry                      { return nil }

func tomlKey(name string) string {
	if name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == "" {
		return name
	}
	return quote(name)
}
