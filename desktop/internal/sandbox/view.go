package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/policy"
)

// view is all that one command may reach on the disk.
type view struct {
	// mounts are sorted so that each comes after those that hold it, and overrides them.
	mounts []mount
	// links are the other names under which the person knows some of the mounts.
	links []link
	// guards override the mounts. They are sorted likewise.
	guards []guard
}

// mount is a file or folder that a command can reach, with all that is under it.
type mount struct {
	// path is where the command finds it, and source where the host has it. They differ only for a private folder.
	path, source string
	access       access
}

type access int

const (
	// empty shows a folder without its content, such as a home folder that lies under /opt.
	empty access = iota
	readable
	writable
)

type link struct{ path, target string }

// guard is a path that the policy keeps from a command.
type guard struct {
	policy.Guard
	path string
	kind fs.FileMode
	// leadsTo is what a symbolic link says.
	leadsTo string
	// standIn, if set, is a file of the host to show in place of this one, where the mechanism can.
	standIn string
}

func (v *view) add(path string, a access) { v.mounts = append(v.mounts, mount{path, path, a}) }

// addNamed adds a path that may pass through links, under its real path and under that name.
func (v *view) addNamed(named string, a access) {
	path := policy.Real(named)
	if v.add(path, a); path != named {
		v.links = append(v.links, link{named, path})
	}
}

// accessTo returns what the innermost mount that holds a path allows.
func (v view) accessTo(path string) (a access) {
	longest := -1
	for _, m := range v.mounts {
		if len(m.path) >= longest && within(m.path, path) {
			a, longest = m.access, len(m.path)
		}
	}
	return a
}

// tidied returns the view sorted, and without the mounts, links and guards that would change nothing.
func (v view) tidied() (tidy view) {
	for _, m := range slices.SortedStableFunc(slices.Values(v.mounts), func(a, b mount) int { return comparePaths(a.path, b.path) }) {
		if m.path != m.source || m.access == empty || tidy.accessTo(m.path) != m.access {
			tidy.mounts = append(tidy.mounts, m)
		}
	}
	for _, l := range slices.SortedFunc(slices.Values(v.links), func(a, b link) int { return comparePaths(a.path, b.path) }) {
		if tidy.accessTo(l.path) == empty && !slices.ContainsFunc(tidy.links, func(other link) bool { return within(other.path, l.path) }) {
			tidy.links = append(tidy.links, l)
		}
	}
	var hiddenFolder, readOnlyFolder string
	for _, g := range slices.SortedStableFunc(slices.Values(v.guards), compareGuards) {
		reach, last := tidy.accessTo(g.path), len(tidy.guards)-1
		isReadOnly := reach == readable || within(readOnlyFolder, g.path)
		switch {
		case reach == empty, g.kind == fs.ModeSymlink, within(hiddenFolder, g.path), last >= 0 && tidy.guards[last].path == g.path:
			continue
		case isReadOnly && !g.Hidden && g.standIn == "":
			continue
		case g.kind.IsDir() && g.Hidden:
			hiddenFolder = g.path
		case g.kind.IsDir():
			readOnlyFolder = g.path
		}
		tidy.guards = append(tidy.guards, g)
	}
	return tidy
}

// pinned returns the folders that must keep their names, deepest first. A guard follows its file when a folder
// above is renamed, but the next command's guards go by the new name: .kube/config could be read as x/config.
func (v view) pinned() []string {
	folders := map[string]bool{}
	for _, g := range v.guards {
		for dir := filepath.Dir(g.path); g.kind != fs.ModeSocket && dir != filepath.Dir(dir) && v.accessTo(filepath.Dir(dir)) == writable; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	return slices.SortedFunc(maps.Keys(folders), func(a, b string) int { return comparePaths(b, a) })
}

// compareGuards puts the stricter of two guards on one path first.
func compareGuards(a, b guard) int {
	if order := comparePaths(a.path, b.path); order != 0 || a.Hidden == b.Hidden {
		return order
	} else if a.Hidden {
		return -1
	}
	return 1
}

// comparePaths sorts a folder just before all that is under it.
func comparePaths(a, b string) int {
	return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
}

// within reports whether a clean path is dir or lies under it. Nothing lies under "".
func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == filepath.Separator || dir == "/")
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

// hide returns a guard that hides each of the real paths that exists.
func hide(paths ...string) (guards []guard) {
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			guards = append(guards, guard{Guard: policy.Guard{Hidden: true, ReadOnly: true}, path: path, kind: info.Mode().Type()})
		}
	}
	return guards
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
