// Package userpath reads the paths that a person writes in flags, variables and settings, where no shell has expanded them.
package userpath

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome replaces a leading ~ with the home folder. It refuses what only a shell
// could expand, such as ~name or $HOME, which would otherwise name a folder that nobody meant.
func ExpandHome(path string) (string, error) {
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	switch {
	case first == "~":
		home, err := os.UserHomeDir()
		return home + path[1:], err
	case strings.IndexAny(first, "~$%") == 0:
		return "", fmt.Errorf("%q starts with %s, which is not expanded here; write ~ or the full path, or put ./ before a folder of that name", path, first)
	default:
		return path, nil
	}
}

// Expand is ExpandHome for a path that starts at the working directory.
// It refuses a path that also exists as written, under a folder named ~.
func Expand(path string) (string, error) {
	expanded, err := ExpandHome(path)
	if err != nil || expanded == path {
		return expanded, err
	}
	if _, err := os.Lstat(path); err == nil {
		return "", fmt.Errorf("%q could be %s or ./%s, which exists; write the one that you mean", path, expanded, path)
	}
	return expanded, nil
}

// Absolute is Expand with an absolute result. Unlike filepath.Abs it agrees with
// the system on what .. means when $PWD passes through a link.
func Absolute(path string) (string, error) {
	path, err := Expand(path)
	if err != nil {
		return "", err
	}
	if path = filepath.Clean(path); !strings.HasPrefix(path, "..") {
		return filepath.Abs(path)
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, path), err
}
