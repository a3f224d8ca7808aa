package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/onceward/onceward/desktop/policy"
)

// coarsestClock is the longest step in which a file system records times. A folder that changed
// more recently than that could change again and keep its stamp, so its listing is not reused.
const coarsestClock = 2 * time.Second

// tree finds the guarded paths under one folder. It lists a folder again only if its stamp
// has changed, and looks at no stamp while its watcher says that nothing has changed.
type tree struct {
	top string
	// guards starts a round of judging entries. protected paths are never entered.
	guards    func() func(path string, info fs.FileInfo) policy.Guard
	protected []string
	watcher   watcher

	folders map[string]listing
	found   findings
}

// findings are the guarded paths of some folders, and the .git folders, which have rules of their own.
type findings struct {
	guarded      []guard
	repositories []string
}

// listing is what one folder held.
type listing struct {
	stamp stamp
	// reusable is false if the stamp was too new to rely on.
	reusable bool
	findings
	subfolders []subfolder
}

// subfolder is a folder to list, and the guard that it has or inherits.
type subfolder struct {
	path  string
	guard policy.Guard
}

func (f *findings) add(more findings) {
	f.guarded, f.repositories = append(f.guarded, more.guarded...), append(f.repositories, more.repositories...)
}

// scan returns the findings as they are now.
func (t *tree) scan() findings {
	if filepath.Base(t.top) == gitFolder {
		return findings{repositories: []string{t.top}}
	}
	// No event tells of a top that has appeared, or that a folder above it has been replaced.
	if top, _ := stampOf(t.top); !t.watcher.mayHaveChanged() && top == t.folders[t.top].stamp {
		return t.found
	}
	guardOn, before := sync.OnceValue(t.guards), t.folders
	t.folders, t.found = make(map[string]listing, len(before)), findings{}
	for pending := []subfolder{{path: t.top}}; len(pending) > 0; {
		folder := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		now, isOwn := stampOf(folder.path)
		l := before[folder.path]
		if !l.reusable || l.stamp != now {
			t.watcher.watch(folder.path) // first, so that no change falls between
			l = t.list(folder, guardOn(), isOwn)
			l.stamp, l.reusable = now, time.Since(now.changed()) > coarsestClock
		}
		t.folders[folder.path], pending = l, append(pending, l.subfolders...)
		t.found.add(l.findings)
	}
	return t.found
}

func (t *tree) list(folder subfolder, guardOn func(string, fs.FileInfo) policy.Guard, isOwn bool) (l listing) {
	entries, err := os.ReadDir(folder.path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return l
	}
	// A folder that cannot be listed may hold anything. If it is this user's, a command may have made it so.
	unlisted := listing{findings: findings{guarded: []guard{{Guard: policy.Guard{Hidden: true, ReadOnly: true, MustNotCreate: isOwn}, path: folder.path, kind: fs.ModeDir}}}}
	if err != nil {
		return unlisted
	}
	for _, entry := range entries {
		// In a hidden folder only a repository matters: a command could make both, and have git enter it.
		if folder.guard.Hidden && !entry.IsDir() && entry.Name() != gitFolder {
			continue
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return unlisted
		}
		t.addEntry(&l, folder, info, guardOn)
	}
	return l
}

func (t *tree) addEntry(l *listing, folder subfolder, info fs.FileInfo, guardOn func(string, fs.FileInfo) policy.Guard) {
	g := guard{path: filepath.Join(folder.path, info.Name()), kind: info.Mode().Type()}
	g.Guard = guardOn(g.path, info)
	switch {
	case slices.Contains(t.protected, g.path):
		g.Guard = policy.Guard{Hidden: true, ReadOnly: true, MustNotCreate: true}
	case g.kind == fs.ModeSocket:
		g.Guard = policy.Guard{Hidden: true, ReadOnly: true}
	case g.kind == fs.ModeSymlink && g.ReadOnly:
		g.leadsTo, _ = os.Readlink(g.path) // if it has gone, it leads nowhere
	case info.IsDir() && info.Name() == gitFolder:
		if l.repositories = append(l.repositories, g.path); !g.ByRule {
			return
		}
	case info.IsDir():
		l.subfolders = append(l.subfolders, subfolder{g.path, g.Guard})
	}
	if g.Guard != folder.guard && g.ReadOnly || g.leadsTo != "" || info.Name() == gitFolder && g.ReadOnly {
		l.guarded = append(l.guarded, g)
	}
}
