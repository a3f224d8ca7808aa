package terminal

import (
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/internal/shell"
)

// programOf returns how to have a shell run a command in dir. Call cleanUp once it has exited.
func programOf(sh shell.Shell, command, dir string, env []string) (program process.Program, cleanUp func(), err error) {
	program = process.Program{Dir: dir, Env: env}
	switch sh.Dialect() {
	case shell.Cmd:
		return cmdProgram(program, sh.Path(), command)
	case shell.Bash: // it would read ~/.bashrc if it took itself to be started by sshd
		program.Argv = []string{sh.Path(), "--norc", "-c", "--", command}
	case shell.POSIX:
		program.Argv = []string{sh.Path(), "-c", "--", command}
	case shell.PowerShell:
		program.Argv = []string{sh.Path(), "-NoProfile", "-NonInteractive", "-Command", command}
	case shell.Other:
		program.Argv = []string{sh.Path(), "-c", command}
	}
	return program, func() {}, nil
}

// unattended returns env so changed that no program waits for a person. Having no terminal
// is not enough: an editor can open a window, and gpg asks on the terminal that GPG_TTY names.
func unattended(env []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		// Such as KUBE_EDITOR and MANPAGER, which would come before EDITOR and PAGER.
		return strings.HasSuffix(name, "EDITOR") || strings.HasSuffix(name, "PAGER") || name == "GPG_TTY"
	})
	return append(env, // of two values, the later counts
		// Git keeps the message or plan that it proposes, so `git rebase --continue` works. Other edits fail.
		"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "EDITOR=false", "VISUAL=false",
		"GIT_PAGER=cat", "PAGER=cat",
		"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never", "DEBIAN_FRONTEND=noninteractive",
	)
}
