// Package shell says which program runs a command and in which language, so
// that the policy reads a command as the terminal tool will run it.
package shell

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// Dialect is the language of a shell.
type Dialect int

// The dialects. Other is any shell that takes a command after -c.
const (
	Other Dialect = iota
	POSIX
	Bash
	Cmd
	PowerShell
)

// Shell is the path of a shell. The zero Shell is the default: bash, or else /bin/sh, and cmd.exe on Windows.
type Shell string

var defaultPath = sync.OnceValue(func() string {
	if runtime.GOOS == "windows" { // where the bash on PATH may be that of another system, WSL
		return cmp.Or(os.Getenv("ComSpec"), "cmd.exe")
	}
	for _, name := range []string{"bash", "/bin/bash", "/usr/local/bin/bash"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return "/bin/sh"
})

// Path returns the program to run.
func (s Shell) Path() string { return cmp.Or(string(s), defaultPath()) }

// Name returns the program's name, such as bash.
func (s Shell) Name() string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(s.Path())), ".exe")
}

// Dialect goes by the program's name.
func (s Shell) Dialect() Dialect {
	switch s.Name() {
	case "sh", "dash", "ash":
		return POSIX
	case "bash":
		return Bash
	case "cmd":
		return Cmd
	case "powershell", "pwsh":
		return PowerShell
	default:
		return Other
	}
}
