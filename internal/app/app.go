package app

import (
	"sync"

	"mcptrim/config"
	"mcptrim/config/claude"
	"mcptrim/config/codex"
	"mcptrim/config/copilot"
	"mcptrim/config/gemini"
	"mcptrim/config/opencode"
	"mcptrim/config/qwen"
	"mcptrim/internal/host"
	"mcptrim/internal/memo"
)

// App runs use cases on one machine, from one launch folder.
type App struct {
	Host     host.Host
	Adapters []config.Adapter
	// GateProgram, if set, is what gated entries start, in place of this mcptrim.
	GateProgram string
	// BeforeStep, if set, runs before each step of an apply that changes the disk, and can make it fail.
	BeforeStep func() error

	answers    memo.Map[string, Answer]
	probeSlots chan struct{}
	// measured has, for each catalog's key, the function that saves what has been measured of it.
	measured sync.Map
}

// New returns the use cases for a machine. It reads nothing yet.
func New(h host.Host) *App {
	return &App{Host: h, probeSlots: make(chan struct{}, mostProbes), Adapters: []config.Adapter{
		claude.Adapter{}, codex.Adapter{}, opencode.Adapter{}, gemini.Adapter{}, copilot.Adapter{}, qwen.Adapter{},
	}}
}
