package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

const maxPath = 4096

// target returns what a call means by path, if the tools may reach it.
func (s scope) target(action tool.Action, path string) (tool.Target, error) {
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return tool.Target{}, about(path, invalid("a path has at most %d bytes, and no NUL", maxPath))
	}
	if path == "~" || strings.HasPrefix(path, "~/") { // or a write would make a folder of that name
		return tool.Target{}, about(path, invalid("~ is not expanded; give the full path"))
	}
	named := policy.Locate(s.named, path)
	realPath := asStored(policy.Real(named))
	if _, _, err := s.place(realPath); err != nil {
		return tool.Target{}, about(path, err)
	}
	return tool.Target{Action: action, Path: realPath, Named: named}, nil
}

// asStored respells each name of a real path that is stored in another Unicode
// normalisation, such as "é" stored as "e" and an accent.
func asStored(realPath string) string {
	if utf8.RuneCountInString(realPath) == len(realPath) || filepath.Dir(realPath) == realPath || exists(realPath) {
		return realPath
	}
	dir, name := asStored(filepath.Dir(realPath)), filepath.Base(realPath)
	if !exists(filepath.Join(dir, name)) {
		entries, _ := os.ReadDir(dir) // what cannot be listed has no such name
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return norm.NFC.String(e.Name()) == norm.NFC.String(name) })
		if i < 0 {
			return filepath.Join(dir, name)
		}
		name = entries[i].Name()
	}
	return policy.Real(filepath.Join(dir, name))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// notFound returns the error for a real path that does not exist, with the nearest name to the first that is missing.
func (s scope) notFound(ctx context.Context, realPath string) error {
	const (
		message      = "no such file or folder"
		minLikeness  = 0.6
		namesToCheck = 4 * batchSize
	)
	missing := filepath.Base(realPath)
	dir, err := s.fence().openFolder(filepath.Dir(realPath))
	if errors.Is(err, fs.ErrNotExist) {
		return s.notFound(ctx, filepath.Dir(realPath))
	} else if err != nil {
		return errors.New(message)
	}
	defer dir.Close()
	plain := func(name string) string { return strings.ToLower(norm.NFKC.String(name)) }
	nearest, best, checked := "", minLikeness, 0
	for name, err := range readNames(ctx, dir) {
		if checked++; err != nil || checked > namesToCheck {
			break
		}
		if alike := likeness(plain(name), plain(missing)); alike > best {
			nearest, best = name, alike
		}
	}
	if nearest == "" {
		return errors.New(message)
	}
	return fmt.Errorf("%s; the nearest name to %q is %q", message, missing, nearest)
}
