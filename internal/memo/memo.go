// Package memo keeps computed values by key.
package memo

import "sync"

// Map computes each key's value once, however many goroutines ask. Its zero value is ready to use.
type Map[K comparable, V any] struct{ values sync.Map }

// Get returns a key's value, calling compute if there is none yet.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	once, ok := m.values.Load(key)
	if !ok {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}

// Set replaces a key's value.
func (m *Map[K, V]) Set(key K, value V) { m.values.Store(key, func() V { return value }) }
