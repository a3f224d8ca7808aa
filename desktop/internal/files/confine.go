package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

var (
	errOutside   = fmt.Errorf("%w: it is outside the folders that this computer shares", tool.ErrRefused)
	errProtected = fmt.Errorf("%w: it belongs to Onceward itself", tool.ErrRefused)
	errLink      = fmt.Errorf("%w: it passes through a link that leads nowhere, or that changed while it was opened", tool.ErrRefused)
	errNotFile   = errors.New("it is not a regular file")
	errNotFolder = errors.New("it is not a folder")
)

// fence is what one call may reach.
//
// A path is first resolved as text, to learn its root. Then it is opened one
// name at a time under os.Root, following no link, and each thing opened is
// compared with the protected ones by identity. So a link that is swapped in
// after the first step leads nowhere.
type fence struct {
	roots          []string
	protectedPaths []string
	protected      []fs.FileInfo
}

func (s shared) fence() fence {
	f := fence{roots: s.roots}
	for _, path := range s.protected {
		f.protectedPaths = append(f.protectedPaths, resolve(path))
		if info, err := os.Stat(path); err == nil {
			f.protected = append(f.protected, info)
		}
	}
	return f
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// parent opens the folder that holds path, making it if asked, and returns
// path's name in it. For a root itself, that is the root and ".".
func (f fence) parent(path string, create bool) (dir *os.Root, name string, err error) {
	root, relative, err := f.place(path)
	if err != nil {
		return nil, "", err
	}
	if dir, err = os.OpenRoot(root); err != nil {
		return nil, "", err
	}
	names := strings.Split(relative, string(filepath.Separator))
	for _, name := range names[:len(names)-1] {
		if create {
			_ = dir.Mkdir(name, 0o777) // if that mattered, entering it fails
		}
		next, err := f.enter(dir, name)
		_ = dir.Close()
		if dir = next; err != nil {
			return nil, "", err
		}
	}
	return dir, names[len(names)-1], nil
}

func (f fence) place(path string) (root, relative string, err error) {
	const maxPath = 4096
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return "", "", fmt.Errorf("%w: a path has at most %d bytes, and no NUL", tool.ErrRefused, maxPath)
	}
	if path == "~" || strings.HasPrefix(path, "~/") { // or a write would make a folder of that name
		return "", "", invalid("~ is not expanded; give the full path")
	}
	path = resolve(policy.Locate(f.roots, path))
	for _, protected := range f.protectedPaths {
		if _, within := policy.Within(protected, path); within {
			return "", "", errProtected
		}
	}
	for _, root := range f.roots {
		root = resolve(root)
		if relative, within := policy.Within(root, path); within {
			return root, relative, nil
		}
	}
	return "", "", errOutside
}

// look describes name in dir, unless it is a link or protected.
func (f fence) look(dir *os.Root, name string) (fs.FileInfo, error) {
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, errLink
	case slices.ContainsFunc(f.protected, func(p fs.FileInfo) bool { return os.SameFile(p, info) }):
		return nil, errProtected
	}
	return info, nil
}

func (f fence) enter(dir *os.Root, name string) (*os.Root, error) {
	seen, err := f.look(dir, name)
	if err != nil {
		return nil, err
	}
	if !seen.IsDir() {
		return nil, errNotFolder
	}
	next, err := dir.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := next.Stat("."); err != nil || !os.SameFile(seen, opened) {
		return nil, errors.Join(errLink, next.Close())
	}
	return next, nil
}

func (f fence) open(dir *os.Root, name string) (*os.File, fs.FileInfo, error) {
	seen, err := f.look(dir, name)
	if err != nil {
		return nil, nil, err
	}
	if !seen.Mode().IsRegular() {
		return nil, nil, errNotFile
	}
	// Without O_NONBLOCK, a named pipe that was swapped in would hang the call.
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	opened, err := file.Stat()
	if err != nil || !os.SameFile(seen, opened) || !opened.Mode().IsRegular() {
		return nil, nil, errors.Join(errLink, file.Close())
	}
	return file, opened, nil
}
