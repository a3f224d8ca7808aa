// Package process runs a program together with all that it starts, as one group
// that can be stopped and that does not outlive a crash of the desktop.
package process

import (
	"os"
	"slices"
	"strings"
)

// Spec describes a program to start.
type Spec struct {
	// Argv is the program and its arguments. If it is empty, the system's shell runs Script.
	Argv   []string
	Script string
	Dir    string
	// Env is the whole environment.
	Env []string
	// Stdin may be nil, for no input. The caller closes its own copies of these.
	Stdin, Stdout, Stderr *os.File
}

// Environment returns this process's environment without Onceward's own
// variables, the trace context, and any variable that holds one of secrets.
func Environment(secrets ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		return strings.HasPrefix(name, "ONCEWARD_") || name == "TRACEPARENT" || name == "TRACESTATE" ||
			slices.ContainsFunc(secrets, func(secret string) bool { return secret != "" && strings.Contains(value, secret) })
	})
}

// Exited is closed when the program itself has ended. What it started may live on.
func (g *Group) Exited() <-chan struct{} { return g.exited }

// ExitCode is valid once Exited is closed. A program ended by a signal has 128 plus its number.
func (g *Group) ExitCode() int { return g.exitCode }

func (g *Group) isKnownToHaveExited() bool {
	select {
	case <-g.exited:
		return true
	default:
		return false
	}
}
