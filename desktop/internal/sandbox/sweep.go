package sandbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/policy"
)

const (
	// setAsideSuffix makes a guarded name one that no program reads by itself.
	setAsideSuffix = ".set-aside"
	// maxSweeps bounds the rounds of a sweep. Setting .git aside shows its HEAD, which takes a second round.
	maxSweeps = 4
	maxNamed  = 10
)

// baseline is the guarded paths and repositories at some moment, each with what it led to if it was a link.
type baseline struct {
	leadsTo map[string]string
	// folders are read-only or hidden, so what appears in them is not a confined command's.
	folders []string
	// missing are hooks and settings that git would use if they existed, and that no name guards.
	missing []string
}

func baselineOf(found findings) baseline {
	b := baseline{leadsTo: map[string]string{}}
	for _, g := range found.guarded {
		if b.leadsTo[g.path] = g.leadsTo; g.kind.IsDir() {
			b.folders = append(b.folders, g.path)
		}
	}
	for _, repository := range found.repositories {
		b.leadsTo[repository] = ""
	}
	return b
}

func (b baseline) isNew(g guard) bool {
	leadsTo, was := b.leadsTo[g.path]
	return (!was || leadsTo != g.leadsTo) && !withinAny(b.folders, filepath.Dir(g.path))
}

// trusted leaves out what is new, but for what only needs hiding. A command that is still running may have made it,
// and could swap it for a link to ~/.ssh just as it is mounted. The sweep deals with it instead.
func (b baseline) trusted(found findings) findings {
	isNewRepository := func(path string) bool { return b.isNew(guard{path: path}) }
	return findings{
		guarded:      slices.DeleteFunc(slices.Clone(found.guarded), func(g guard) bool { return b.isNew(g) && (!g.Hidden || g.MustNotCreate) }),
		repositories: slices.DeleteFunc(slices.Clone(found.repositories), isNewRepository),
	}
}

// setAside is a guarded path that appeared while a confined command ran. With an error it is still there.
type setAside struct {
	path string
	err  error
}

// sweep renames each new path that a command must not create. It removes none, since the person may have made it meanwhile.
func (w *workspace) sweep() (moved []setAside) {
	v := w.mounts()
	for range maxSweeps {
		found := w.scan()
		guards := slices.Concat(found.guarded, repositoryGuards(found.repositories))
		for _, path := range slices.Concat(found.repositories, w.before.missing) {
			if _, err := os.Lstat(path); err == nil {
				guards = append(guards, guard{Guard: policy.Guard{MustNotCreate: true}, path: path})
			}
		}
		slices.SortFunc(guards, compareGuards)
		last := ""
		for _, g := range guards {
			failed := slices.ContainsFunc(moved, func(m setAside) bool { return m.path == g.path && m.err != nil })
			if g.MustNotCreate && w.before.isNew(g) && !failed && !within(last, g.path) && !strings.HasSuffix(g.path, setAsideSuffix) && v.accessTo(g.path) == writable {
				moved, last = append(moved, setAside{g.path, w.rename(g.path)}), g.path
			}
		}
		if last == "" {
			break
		}
	}
	return moved
}

// rename sets a path aside. It stays under the top of the path's tree, whatever links a running command makes.
func (w *workspace) rename(path string) error {
	top := w.trees[slices.IndexFunc(w.trees, func(t *tree) bool { return within(t.top, path) })].top
	dir, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer dir.Close()
	name, _ := policy.Within(top, path)
	// A command can take its own right to write the folder away, in order to keep the file.
	if info, err := dir.Stat(filepath.Dir(name)); err == nil && info.Mode()&0o300 != 0o300 {
		_ = dir.Chmod(filepath.Dir(name), info.Mode()|0o300) // the rename says if that mattered
	}
	aside := name + setAsideSuffix
	if _, err := dir.Lstat(aside); err == nil {
		aside = name + "." + strings.ToLower(rand.Text()[:8]) + setAsideSuffix
	}
	return dir.Rename(name, aside)
}

// setAsideNote tells the model what a sweep did.
func setAsideNote(moved []setAside) string {
	if len(moved) == 0 {
		return ""
	}
	var names []string
	for _, m := range moved[:min(len(moved), maxNamed)] {
		if m.err == nil {
			names = append(names, fmt.Sprintf("%.200q", m.path))
		} else {
			names = append(names, fmt.Sprintf("%.200q (which could NOT be renamed; tell the user)", m.path))
		}
	}
	if len(moved) > maxNamed {
		names = append(names, fmt.Sprintf("%d more", len(moved)-maxNamed))
	}
	return fmt.Sprintf(" A command in the sandbox may not create guarded files, so these now have %s added to their names: %s. %s",
		setAsideSuffix, strings.Join(names, ", "), wayOut)
}
