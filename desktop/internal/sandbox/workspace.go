package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/onceward/onceward/desktop/policy"
)

// maxGuards bounds the guarded paths of one command, each of which costs a mount.
const maxGuards = 1000

// workspace is the state of one root, which the commands that run in it share.
type workspace struct {
	sandbox *Sandbox
	root    string
	// cache is writable and lasts. files is read-only, and holds stand-ins and git's settings.
	cache, files string
	goSettings   []string
	// shared are the paths that the policy adds, as they resolved at first.
	shared view

	mu    sync.Mutex
	trees []*tree
	git   gitState
	// linked are guards on what guarded links have led to. They stay, because a command can remove the link.
	linked map[string]guard
	// running counts the commands. before is what was guarded when the first of them began.
	running int
	before  baseline
}

func newWorkspace(s *Sandbox, root string) *workspace {
	name := sha256.Sum256([]byte(root))
	private := filepath.Join(s.config.Dir, "roots", hex.EncodeToString(name[:8]))
	w := &workspace{
		sandbox: s, root: root, cache: filepath.Join(private, "cache"), files: filepath.Join(private, "files"),
		goSettings: goSettings(s.config.Env, s.home), linked: map[string]guard{}, git: newGitState(),
	}
	rules := s.config.Policy
	w.watch(root, false)
	w.share(rules.Sandbox.Readable, readable)
	w.share(rules.Sandbox.Writable, writable)
	for _, start := range rules.UnreadableOutsideRoots() {
		if s.base.accessTo(start) != empty {
			w.watch(start, true)
		}
	}
	for _, named := range append([]string{s.namedHome()}, rules.Roots...) {
		if path := policy.Real(named); path != named && (path == root || path == s.home) {
			w.shared.links = append(w.shared.links, link{named, path})
		}
	}
	return w
}

// share adds paths that the policy names. One that a command could have pointed elsewhere, by a link, is left out.
func (w *workspace) share(paths []string, a access) {
	for _, named := range paths {
		path := policy.Real(named)
		if !within(w.root, path) && (path == named || !w.sandbox.mayBeWritten(filepath.Dir(named))) {
			w.shared.addNamed(named, a)
			w.watch(path, true)
		}
	}
}

func (w *workspace) watch(top string, named bool) {
	rules := w.sandbox.config.Policy
	w.trees = append(w.trees, &tree{
		top: top, protected: w.sandbox.protected,
		guards: func() func(string, fs.FileInfo) policy.Guard { return rules.Guards(top, named) },
	})
}

func (w *workspace) close() {
	for _, t := range w.trees {
		t.watcher.close()
	}
}

// enter returns the view of a command that is about to run. Call leave afterwards, even after an error.
func (w *workspace) enter(ctx context.Context) (view, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running++
	v, found := w.mounts(), w.scan()
	if w.running == 1 {
		w.git.fillGaps(found.repositories, v)
	}
	found.guarded = append(found.guarded, repositoryGuards(found.repositories)...)
	if w.running == 1 {
		w.before = baselineOf(found)
	} else {
		found = w.before.trusted(found)
	}
	if err := errors.Join(os.MkdirAll(w.cache, 0o700), os.MkdirAll(w.files, 0o700)); err != nil {
		return v, err
	}
	guards, err := w.withGit(ctx, found)
	if err != nil {
		return v, err
	}
	v.guards = slices.Concat(guards, w.throughLinks(guards), w.guardsOutside(v))
	if v = v.tidied(); len(v.guards) > maxGuards {
		return v, fmt.Errorf("the policy guards %d paths in %s, and a sandbox can guard %d; guard whole folders instead", len(v.guards), w.root, maxGuards)
	}
	return v, nil
}

// leave sets aside the guarded paths that have appeared since the first running command began, and returns them.
func (w *workspace) leave() []setAside {
	w.mu.Lock()
	defer w.mu.Unlock()
	moved := w.sweep()
	if w.running--; w.running == 0 {
		w.git.removePlaceholders()
	}
	return moved
}

func (w *workspace) mounts() view {
	s := w.sandbox
	v := view{mounts: slices.Concat(s.base.mounts, w.shared.mounts), links: slices.Concat(s.base.links, w.shared.links)}
	for i, m := range slices.Backward(v.mounts) {
		// A path may have gone since the start, or become a link to somewhere else.
		isStale := !exists(m.path) || i >= len(s.base.mounts) && policy.Real(m.path) != m.path
		if isStale || m.access == empty && (within(w.root, m.path) || w.shared.accessTo(m.path) != empty) {
			v.mounts = slices.Delete(v.mounts, i, i+1)
		}
	}
	v.add(w.root, writable)
	v.mounts = append(v.mounts, mount{s.mechanism.place(w.cache), w.cache, writable}, mount{s.mechanism.place(w.files), w.files, readable})
	return v
}

func (w *workspace) scan() (found findings) {
	for _, t := range w.trees {
		found.add(t.scan())
	}
	return found
}

// throughLinks guards what guarded links lead to in the root, such as scripts/check behind .git/hooks/pre-commit.
func (w *workspace) throughLinks(guards []guard) (targets []guard) {
	for _, g := range guards {
		if g.kind != fs.ModeSymlink {
			continue
		}
		if g.path = policy.Real(g.path); g.path != w.root && within(w.root, g.path) && !w.linked[g.path].Hidden {
			w.linked[g.path] = g
		}
	}
	for path, g := range w.linked {
		if info, err := os.Lstat(path); err == nil && policy.Real(path) == path {
			targets = append(targets, guard{Guard: g.Guard, path: path, kind: info.Mode().Type()})
		}
	}
	return targets
}

// guardsOutside returns the guards that no scan finds: on what is protected, on the system's
// and the toolchains' secrets, on paths that a rule names, and on sockets.
func (w *workspace) guardsOutside(v view) []guard {
	s := w.sandbox
	paths := slices.Clone(s.protected)
	for _, g := range s.base.guards {
		paths = append(paths, g.path)
	}
	for _, socket := range boundSockets() {
		if info, err := os.Lstat(socket); err == nil && info.Mode().Type() == fs.ModeSocket {
			paths = append(paths, policy.Real(socket))
		}
	}
	guards := hide(slices.DeleteFunc(paths, func(path string) bool { return v.accessTo(path) == empty })...)
	for _, t := range w.trees[1:] {
		if info, err := os.Lstat(t.top); err == nil {
			if g := t.guards()(t.top, info); g.ByRule {
				guards = append(guards, guard{Guard: g, path: t.top, kind: info.Mode().Type()})
			}
		}
	}
	return guards
}
