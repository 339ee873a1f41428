package app

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"mcptrim/mcpprobe"
)

// build identifies this program, so that figures which another version has measured are not used. It is "" if unknown.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// remember gives a catalog the figures that earlier runs measured of it, and has Close save new ones.
func (a *App) remember(key string, catalog *mcpprobe.Catalog) {
	measures := mcpprobe.Remember(catalog.Tools)
	if build() == "" {
		return
	}
	path, stamp := filepath.Join(a.catalogs().Dir, key+".measures"), fmt.Sprint(build(), catalog.ProbedAt.UnixNano(), catalog.Bytes())
	measures.Load(path, stamp)
	// A cache that cannot be written only makes the next run slower.
	a.measured.Store(key, func() { _ = measures.Save(path, stamp) })
}

// Close saves what makes the next run quicker.
func (a *App) Close() {
	var saving sync.WaitGroup
	for _, save := range a.measured.Range {
		saving.Go(save.(func()))
	}
	saving.Wait()
}
