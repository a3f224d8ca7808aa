package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const selfTestAdvice = "Bubblewrap needs unprivileged user namespaces, which some systems and most containers forbid; see docs/sandbox.md, and restart the desktop"

// bubblewrap confines a command in new namespaces of every kind.
type bubblewrap struct {
	path string
	// filter is the file of the seccomp program.
	filter string
	// outer and inner are shell scripts that run on either side of bubblewrap.
	outer, inner string
}

func newMechanism(ctx context.Context, dir string, find func(program string) string) (mechanism, error) {
	// The inner shell is process 1, so the kernel ends all the others when the command ends.
	// It is not the command's own shell, because process 1 ignores the TERM of a Stop.
	b := bubblewrap{path: find("bwrap"), filter: filepath.Join(dir, "seccomp"), outer: `exec "$@" 3<"$0"`, inner: `"$@"; exit`}
	if b.path == "" {
		return nil, errors.New("the sandbox needs bubblewrap, which is not installed. Install it, as with `apt install bubblewrap` or `dnf install bubblewrap`, and restart the desktop")
	}
	filter, err := seccompFilter()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), writeFile(b.filter, 0o600, filter)); err != nil {
		return nil, fmt.Errorf("the sandbox cannot write its files: %w", err)
	}
	// Ctrl-C on a terminal reaches bubblewrap too, and would end it. A shell cannot stop ignoring a signal, but GNU's env can.
	if exec.CommandContext(ctx, "/usr/bin/env", "--default-signal=INT", "true").Run() == nil {
		b.outer = `[ -t 0 ] && trap '' INT QUIT; ` + b.outer
		b.inner = `[ -t 0 ] && set -- /usr/bin/env --default-signal=INT,QUIT "$@"; ` + b.inner
	}
	return b, nil
}

func (bubblewrap) place(private string) string { return "/run/sandbox/" + filepath.Base(private) }

// prepare leaves out --new-session, since the supervisor has made one, and --die-with-parent, which would kill a stopped command without its grace.
func (b bubblewrap) prepare(v view) (prefix []string, temp string, cleanUp func(), err error) {
	args := []string{"/bin/sh", "-c", b.outer, b.filter, b.path}
	add := func(words ...string) { args = append(args, words...) }
	add("--unshare-all", "--unshare-user", "--as-pid-1", "--cap-drop", "ALL", "--seccomp", "3")
	// Root needs no capability to change the kernel's settings in /proc/sys.
	add("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp")

	// The kernel refuses to rename a folder that is a mount point, even one whose mount is covered up. So the pins go
	// under a second mount of their tree, where they cannot make a rename between two folders fail as crossing devices.
	pinned := v.pinned()
	for _, m := range v.mounts {
		pins := slices.DeleteFunc(slices.Clone(pinned), func(folder string) bool { return folder == m.path || !within(m.path, folder) })
		if m.access == writable && len(pins) > 0 {
			add("--bind", m.source, m.path)
			for _, folder := range pins {
				add("--tmpfs", folder)
			}
		}
		if m.access == empty {
			add("--tmpfs", m.path)
		} else {
			add(map[access]string{readable: "--ro-bind", writable: "--bind"}[m.access], m.source, m.path)
		}
	}
	for _, l := range v.links {
		add("--symlink", l.target, l.path)
	}
	for _, g := range v.guards {
		switch {
		case g.standIn != "":
			add("--ro-bind", g.standIn, g.path)
		case !g.Hidden:
			add("--ro-bind", g.path, g.path)
		case g.kind.IsDir():
			add("--perms", "0000", "--tmpfs", g.path, "--remount-ro", g.path)
		default:
			add("--ro-bind", os.DevNull, g.path) // which cannot be opened, since the mount allows no devices
		}
	}
	for _, m := range v.mounts {
		if m.access == empty {
			add("--remount-ro", m.path)
		}
	}
	add("--remount-ro", "/", "--", "/bin/sh", "-c", b.inner, "sandbox")
	return args, "/tmp", func() {}, nil
}
