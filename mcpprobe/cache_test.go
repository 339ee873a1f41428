package mcpprobe

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func stored(tb testing.TB, count int) (Cache, Target, *Catalog) {
	cache, target := Cache{Dir: filepath.Join(tb.TempDir(), "catalogs")}, Target{Command: "serve", Env: map[string]string{"KEY": "MARKER"}}
	catalog, err := newCatalog("shop", "Be brief.", append(manyTools(count), []byte(`{"name":"bare","annotations":{"readOnlyHint":true}}`)))
	if err != nil {
		tb.Fatal(err)
	}
	catalog.ProbedAt, catalog.HasResources = time.Unix(1e9, 5).UTC(), true
	if err := cache.Store(target, catalog); err != nil {
		tb.Fatal(err)
	}
	return cache, target, catalog
}

func TestCacheReturnsWhatWasStoredFromAPrivateFile(t *testing.T) {
	t.Parallel()
	cache, target, want := stored(t, 3)
	if got, ok := cache.Load(target); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if _, ok := cache.Load(Target{Command: "serve"}); ok {
		t.Error("another target hit the cache")
	}
	data, _ := os.ReadFile(cache.path(target))
	if info, _ := os.Stat(cache.path(target)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 || strings.Contains(string(data), "MARKER") {
		t.Errorf("the file is not private: %v", info.Mode())
	}
}

func TestDamagedOrOlderCacheFileIsAMiss(t *testing.T) {
	t.Parallel()
	cache, target, _ := stored(t, 1)
	whole, _ := os.ReadFile(cache.path(target))
	body := whole[:len(whole)-crc32.Size]
	summed := func(body []byte) []byte {
		return binary.BigEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
	}
	files := [][]byte{summed([]byte(strings.Replace(string(body), "catalog ", "catalog 0", 1)))}
	for at := 0; at < len(body); at += 7 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x80
		files = append(files, whole[:at], flipped, summed(body[:at]))
	}
	for i, file := range files {
		if err := os.WriteFile(cache.path(target), file, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, ok := cache.Load(target); ok {
			t.Fatalf("damaged file %d was loaded", i)
		}
	}
}

func TestKeyFollowsWhatTheEntryStarts(t *testing.T) {
	t.Parallel()
	here, there := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(here, "s.js"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(dir, command string, args ...string) Target {
		return Target{Transport: Stdio, Command: command, Args: args, Dir: dir}
	}
	for name, c := range map[string]struct {
		a, b Target
		same bool
	}{
		"launch folder":   {run(here, "npx", "pkg"), run(there, "npx", "pkg"), true},
		"inherited":       {Target{Command: "x", Inherited: []string{"A=1"}, Timeout: 1}, Target{Command: "x", Env: map[string]string{}}, true},
		"header case":     {Target{Transport: SSE, URL: "u", Headers: map[string]string{"x-a": "1"}}, Target{Transport: HTTP, URL: "u", Headers: map[string]string{"X-A": "1"}}, true},
		"header value":    {Target{URL: "u", Headers: map[string]string{"A": "1"}}, Target{URL: "u", Headers: map[string]string{"A": "2"}}, false},
		"variable":        {Target{Command: "x", Env: map[string]string{"A": "1"}}, Target{Command: "x", Env: map[string]string{"A": "2"}}, false},
		"word boundary":   {run(here, "x", "a b"), run(here, "x", "a", "b"), false},
		"own folder":      {Target{Command: "x", Dir: here, OwnDir: true}, Target{Command: "x", Dir: there, OwnDir: true}, false},
		"dot":             {run(here, "x", "."), run(there, "x", "."), false},
		"relative file":   {run(here, "node", "s.js"), run(there, "node", "s.js"), false},
		"file in a flag":  {run(here, "x", "--config=s.js"), run(there, "x", "--config=s.js"), false},
		"file in a shell": {run(here, "sh", "-c", "node s.js"), run(there, "sh", "-c", "node s.js"), false},
		"relative prog":   {run(here, "./x"), run(there, "./x"), false},
	} {
		if same := c.a.Key() == c.b.Key(); same != c.same {
			t.Errorf("%s: same key is %t", name, same)
		}
	}
}

func BenchmarkCacheLoadOfTenThousandTools(b *testing.B) {
	cache, target, catalog := stored(b, 10_000)
	b.SetBytes(int64(catalog.Bytes()))
	for b.Loop() {
		if _, ok := cache.Load(target); !ok {
			b.Fatal("miss")
		}
	}
}
