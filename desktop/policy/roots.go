package policy

import (
	"os"
	"path/filepath"
	"strings"
)

// Locate returns the absolute path that a call means by path: a relative one,
// and the empty one, start at the first root.
func Locate(roots []string, path string) string {
	if filepath.IsAbs(path) || len(roots) == 0 {
		return filepath.Clean(path)
	}
	return filepath.Join(roots[0], path)
}

// Within returns path relative to dir, if it is dir or lies under it. It reads only the two strings.
func Within(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// Real follows every link in an absolute path, of which the end need not exist. It leaves a loop of links in place.
func Real(path string) string {
	const maxLinks = 40 // as on Linux
	links := 0
	var follow func(path string) string
	follow = func(path string) string {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		// Unlike Dir, Split leaves link/.. for the system to resolve.
		dir, name := filepath.Split(strings.TrimRightFunc(path, func(c rune) bool { return c == '/' || c == filepath.Separator }))
		if dir == "" || name == "" {
			return path
		}
		dir = follow(dir)
		path = filepath.Join(dir, name)
		next, err := os.Readlink(path)
		if err != nil || links == maxLinks {
			return path
		}
		links++
		return follow(Locate([]string{dir}, next))
	}
	return follow(path)
}
