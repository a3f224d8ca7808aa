package policy

import (
	"path/filepath"
	"slices"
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

func (p Policy) withinRoots(cwd string) bool {
	if cwd == "" {
		return true
	}
	dir, err := filepath.EvalSymlinks(Locate(p.Roots, cwd))
	return err == nil && slices.ContainsFunc(p.Roots, func(root string) bool {
		root, err := filepath.EvalSymlinks(root)
		_, within := Within(root, dir)
		return err == nil && within
	})
}
