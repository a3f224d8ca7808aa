package files

import (
	"cmp"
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
	errLink      = fmt.Errorf("%w: it passes through a loop of links, or it changed after it was checked", tool.ErrRefused)
	errNotFile   = errors.New("it is not a regular file")
	errNotFolder = errors.New("it is not a folder")
)

// scope is the real paths that the tools may reach: what lies in roots, and not in protected.
type scope struct {
	roots, protected []string
	// named are the roots as the person spelled them.
	named []string
}

func newScope(roots, protected []string) scope {
	s := scope{named: roots}
	for _, root := range roots {
		s.roots = append(s.roots, policy.Real(root))
	}
	for _, path := range protected {
		s.protected = append(s.protected, path, policy.Real(path))
	}
	s.protected = slices.Compact(s.protected)
	return s
}

// place splits a real path into the outermost root that holds it, and the rest.
func (s scope) place(realPath string) (root, relative string, err error) {
	for _, protected := range s.protected {
		if _, within := policy.Within(protected, realPath); within {
			return "", "", errProtected
		}
	}
	err = errOutside
	for _, each := range s.roots {
		if rest, within := policy.Within(each, realPath); within && (err != nil || len(each) < len(root)) {
			root, relative, err = each, rest, nil
		}
	}
	return root, relative, err
}

// fence opens real paths for one call, one name at a time, and follows no link.
//
// The policy judges notes.txt, and allows the read. Another process then replaces
// notes.txt with a link to .env. The target was a real path, so a link in it is
// new, and the call is refused. Each thing opened is also compared with the
// protected ones by identity, which catches a hard link or another letter case.
type fence struct {
	scope
	protectedFiles []fs.FileInfo
}

func (s scope) fence() fence {
	f := fence{scope: s}
	for _, path := range s.protected {
		if info, err := os.Stat(path); err == nil {
			f.protectedFiles = append(f.protectedFiles, info)
		}
	}
	return f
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

// openFile opens the regular file at a real path, for reading.
func (f fence) openFile(realPath string) (*os.File, fs.FileInfo, error) {
	dir, seen, err := f.find(realPath)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	return open(dir, seen)
}

// openFolder opens the folder at a real path.
func (f fence) openFolder(realPath string) (*os.Root, error) {
	dir, name, err := f.parent(realPath, false)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return f.enter(dir, name)
}

// find opens the folder that holds a real path, and describes what is at the path.
func (f fence) find(realPath string) (*os.Root, entry, error) {
	dir, name, err := f.parent(realPath, false)
	if err != nil {
		return nil, entry{}, err
	}
	seen, err := f.look(dir, name)
	if err != nil {
		_ = dir.Close()
		return nil, entry{}, err
	}
	return dir, seen, nil
}

// entry is what a name in a folder stood for when it was looked at.
type entry struct {
	name string
	info fs.FileInfo
}

// look describes name in dir, unless it is a link or protected.
func (f fence) look(dir *os.Root, name string) (entry, error) {
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
		return entry{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		return entry{}, errLink
	case f.protects(info):
		return entry{}, errProtected
	}
	return entry{name, info}, nil
}

func (f fence) protects(info fs.FileInfo) bool {
	return slices.ContainsFunc(f.protectedFiles, func(p fs.FileInfo) bool { return os.SameFile(p, info) })
}

func (f fence) enter(dir *os.Root, name string) (*os.Root, error) {
	seen, err := f.look(dir, name)
	if err != nil {
		return nil, err
	}
	return enter(dir, seen)
}

// enter opens the folder that was seen in dir, and nothing that has since taken its place.
func enter(dir *os.Root, seen entry) (*os.Root, error) {
	if !seen.info.IsDir() {
		return nil, errNotFolder
	}
	next, err := dir.OpenRoot(seen.name)
	if err != nil {
		return nil, err
	}
	if opened, err := next.Stat("."); err != nil || !os.SameFile(seen.info, opened) {
		return nil, errors.Join(cmp.Or(err, errLink), next.Close())
	}
	return next, nil
}

// open opens the regular file that was seen in dir, and nothing that has since taken its place.
func open(dir *os.Root, seen entry) (*os.File, fs.FileInfo, error) {
	if seen.info.IsDir() {
		return nil, nil, fmt.Errorf("%w, but a folder", errNotFile)
	} else if !seen.info.Mode().IsRegular() {
		return nil, nil, errNotFile
	}
	// Without O_NONBLOCK, a named pipe that was swapped in would hang the call.
	file, err := dir.OpenFile(seen.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	opened, err := file.Stat()
	if err != nil || !os.SameFile(seen.info, opened) || !opened.Mode().IsRegular() {
		return nil, nil, errors.Join(errLink, file.Close())
	}
	return file, opened, nil
}
