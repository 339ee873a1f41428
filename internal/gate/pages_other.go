//go:build !linux

package gate

func releaseProgramPages() {}
