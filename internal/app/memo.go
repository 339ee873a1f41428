package app

import "sync"

// memo computes each key's value once, however many goroutines ask. Its zero value is ready to use.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	once, ok := m.values.Load(key)
	if !ok {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}

func (m *memo[K, V]) set(key K, value V) { m.values.Store(key, func() V { return value }) }
