package policy

import (
	"fmt"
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

// Real follows the links in as much of an absolute path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// ExpandHome replaces a leading ~ with the home folder. It refuses what only a shell
// could expand, such as ~name or $HOME, which would otherwise name a folder that nobody meant.
func ExpandHome(path string) (string, error) {
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	switch {
	case first == "~":
		home, err := os.UserHomeDir()
		return home + path[1:], err
	case strings.IndexAny(first, "~$%") == 0:
		return "", fmt.Errorf("%q starts with %s, which is not expanded here; write ~ or the full path, or ./ before a folder of that name", path, first)
	default:
		return path, nil
	}
}
