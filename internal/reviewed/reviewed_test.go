package reviewed

import (
	"os"
	"testing"
	"time"

	"mcptrim/internal/catalogdiff"
)

func save(t *testing.T, store Store, size int, server Server) {
	t.Helper()
	if err := store.Save(server, time.Now(), catalogdiff.Sizes{"tool": size}); err != nil {
		t.Fatal(err)
	}
}

func TestServersOfOneNameKeepTheirOwnRecords(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	save(t, store, 1, Server{"db", "", []string{"a", "b"}})
	save(t, store, 2, Server{"db", "", []string{"b"}})
	save(t, store, 3, Server{"db", "/shop", []string{"a"}})
	for want, server := range []Server{{"db", "", []string{"c"}}, {"db", "", []string{"c", "a"}}, {"db", "", []string{"b"}}, {"db", "/shop", []string{"a"}}} {
		if record, found := store.Last(server); record.Tools["tool"] != want || found != (want > 0) {
			t.Errorf("%v: got %v, %t", server, record, found)
		}
	}
}

func TestDamagedRecordStartsAfresh(t *testing.T) {
	store, server := Store{Dir: t.TempDir()}, Server{"db", "", []string{"a"}}
	if err := os.WriteFile(store.path(server), []byte(`[{"clis":["a"],"to`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, found := store.Last(server); found {
		t.Error("found a record in a damaged file")
	}
	save(t, store, 1, server)
	if _, found := store.Last(server); !found {
		t.Error("the new record is missing")
	}
}
