package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/policy"
)

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, " ", `\ `, "\n", "?")

// hideFromGit returns the settings by which git passes over the hidden files of a checkout. Otherwise `git add -A`
// and `git diff` would fail on them. ignored is the person's own list of files to ignore.
//
// One that git does not track is ignored. One that it does, such as an .npmrc, gets a stand-in of the same size
// and mode. Git then cannot tell from those that it has changed, and asks a filter, which gives the indexed content.
func (w *workspace) hideFromGit(ctx context.Context, c checkout, guards []guard, ignored []byte) ([]setting, error) {
	files, ignore := map[string]*guard{}, slices.Concat(ignored, []byte("\n"))
	for i, g := range guards {
		if name, ok := policy.Within(c.top, g.path); ok && g.Hidden && g.kind != fs.ModeSymlink && !within(c.gitDir, g.path) {
			if ignore = fmt.Appendf(ignore, "/%s\n", globEscaper.Replace(name)); g.kind.IsRegular() {
				files[name] = &guards[i]
			}
		}
	}
	var attributes []byte
	for _, name := range w.trackedOf(ctx, c, slices.Sorted(maps.Keys(files))) {
		if g := files[name]; g != nil {
			g.standIn = w.fileFor(g.path)
			if err := writeBlank(g.standIn, g.path); err != nil {
				return nil, err
			}
			attributes = fmt.Appendf(attributes, "%s filter=hidden\n", quote("/"+globEscaper.Replace(name)))
		}
	}
	file := w.fileFor(c.gitDir)
	inside := filepath.Join(w.sandbox.mechanism.place(w.files), filepath.Base(file))
	return []setting{
		{"core.excludesfile", inside + ".ignore"}, {"core.attributesfile", inside + ".attributes"},
		{"filter.hidden.clean", "git cat-file blob :0:%f"}, {"filter.hidden.smudge", "cat"}, {"filter.hidden.required", "true"},
	}, errors.Join(writeFile(file+".ignore", 0o644, ignore), writeFile(file+".attributes", 0o644, attributes))
}

// trackedOf returns those of names that a checkout tracks, or none if git cannot tell.
func (w *workspace) trackedOf(ctx context.Context, c checkout, names []string) []string {
	if len(names) == 0 || len(names) > maxGuards {
		return nil
	}
	tracked, _ := w.git.tracked.get(strings.Join(append(names, c.top), "\x00"), []string{filepath.Join(c.gitDir, "index")}, func() ([]string, error) {
		return w.sandbox.git.list(ctx, c.gitDir, append([]string{"-C", c.top, "--work-tree", c.top, "--literal-pathspecs", "ls-files", "-z", "--"}, names...)...)
	})
	return tracked
}

// fileFor returns the private file that is kept for a path of the host.
func (w *workspace) fileFor(path string) string {
	name := sha256.Sum256([]byte(path))
	return filepath.Join(w.files, hex.EncodeToString(name[:8]))
}

// writeBlank makes path a file with the size and mode of another, and none of its content.
func writeBlank(path, like string) error {
	const note, maxPadded = "# The sandbox hides this file.\n", 64 << 10
	info, err := os.Lstat(like)
	if err != nil {
		return err
	}
	mode := info.Mode().Perm() | 0o600
	if old, err := os.Lstat(path); err == nil && old.Size() == info.Size() && old.Mode()&0o100 == mode&0o100 {
		return nil
	}
	text := (note + strings.Repeat("\n", maxPadded))[:min(info.Size(), maxPadded)]
	return errors.Join(writeFile(path, mode, []byte(text)), os.Chmod(path, mode), os.Truncate(path, info.Size()))
}

// writeFile replaces a file unless it has that content already. A command that has the old one mounted keeps it.
// Unlike package atomicfile it does not wait for the disk, since each such file is made again when it is needed.
func writeFile(path string, mode fs.FileMode, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	next, err := os.CreateTemp(filepath.Dir(path), ".sandbox-*")
	if err != nil {
		return err
	}
	_, err = next.Write(content)
	if err = errors.Join(err, next.Chmod(mode), next.Close()); err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		_ = os.Remove(next.Name()) // the first error says more
	}
	return err
}
