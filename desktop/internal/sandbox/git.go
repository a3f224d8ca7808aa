package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/policy"
)

const (
	gitFolder = ".git"
	// placeholder is the text of a commondir file that redirects nothing.
	placeholder = "./\n"
	// maxGitDepth bounds the search for the folders of submodules and worktrees.
	maxGitDepth = 16
)

var (
	// gitSettings are the entries of a git folder that make git run something, or look elsewhere for those that do.
	// The rest of the folder is writable, so that a command can commit.
	gitSettings = []string{"config", "config.worktree", "hooks", "commondir", "gitdir"}
	// gitData are its large subfolders, which hold none of those.
	gitData = []string{"objects", "refs", "logs", "lfs", "rr-cache"}
)

// gitState is what a workspace keeps about its repositories between commands.
type gitState struct {
	placeholders []string
	settings     memo[[]setting]
	tracked      memo[[]string]
}

func newGitState() gitState { return gitState{settings: memo[[]setting]{}, tracked: memo[[]string]{}} }

// fillGaps makes the hooks folder and the commondir file of each repository that lacks them, since only what exists can be
// guarded. Setting them aside afterwards would be too late: an editor runs `git status` while the command is still going.
func (g *gitState) fillGaps(repositories []string, v view) {
	for _, repository := range repositories {
		if v.accessTo(repository) != writable || !exists(filepath.Join(repository, "HEAD")) {
			continue
		}
		// What the desktop cannot make there, a command cannot either.
		_ = os.Mkdir(filepath.Join(repository, "hooks"), 0o777)
		path := filepath.Join(repository, "commondir")
		if _, err := os.Lstat(path); err != nil {
			_ = writeFile(path, 0o644, []byte(placeholder))
		}
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			if text, _ := os.ReadFile(path); string(text) == placeholder { // it may be left from a crash
				g.placeholders = append(g.placeholders, path)
			}
		}
	}
}

func (g *gitState) removePlaceholders() {
	for _, path := range g.placeholders {
		_ = os.Remove(path) // one that stays changes nothing for git
	}
	g.placeholders = nil
}

// repositoryGuards returns the guards inside .git folders, those of their submodules and worktrees included.
func repositoryGuards(repositories []string) (guards []guard) {
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) || depth > maxGitDepth {
			guards = append(guards, guard{Guard: policy.Guard{Hidden: true, ReadOnly: true, MustNotCreate: true}, path: dir, kind: fs.ModeDir})
			return
		}
		isGitFolder := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "HEAD" })
		for _, entry := range entries {
			g := guard{Guard: policy.Guard{ReadOnly: true, MustNotCreate: true}, path: filepath.Join(dir, entry.Name()), kind: entry.Type()}
			switch {
			case g.kind == fs.ModeSocket:
				guards = append(guards, hide(g.path)...)
			case g.kind == fs.ModeSymlink:
				g.leadsTo, _ = os.Readlink(g.path) // if it has gone, it leads nowhere
				fallthrough
			case slices.Contains(gitSettings, entry.Name()):
				guards = append(guards, g)
			}
			if entry.IsDir() && (!isGitFolder || !slices.Contains(gitData, entry.Name())) {
				visit(g.path, depth+1)
			}
		}
	}
	for _, repository := range repositories {
		visit(repository, 0)
	}
	return guards
}

// withGit returns the guards of found so amended that git works, and learns no secret.
func (w *workspace) withGit(ctx context.Context, found findings) ([]guard, error) {
	guards := slices.Clone(found.guarded)
	ignored, err := w.writeGlobalConfig(ctx)
	if err != nil {
		return nil, err
	}
	for i, g := range found.guarded {
		dir, name := filepath.Dir(g.path), filepath.Base(g.path)
		if !g.kind.IsRegular() || name != "config" && name != "config.worktree" || !withinAny(found.repositories, dir) || g.ByRule && g.Hidden {
			continue
		}
		settings := w.readSettings(ctx, g.path, dir)
		shown := harmless(settings)
		if c, ok := w.checkoutOf(dir, settings); ok && name == "config" {
			more, err := w.hideFromGit(ctx, c, guards, ignored)
			if err != nil {
				return nil, err
			}
			shown, guards = append(shown, more...), append(guards, w.pathsThatRun(settings, dir, c)...)
		}
		guards[i].Hidden, guards[i].standIn = slices.ContainsFunc(settings, setting.isCredential), w.fileFor(g.path)
		if err := writeFile(guards[i].standIn, 0o644, formatSettings(shown)); err != nil {
			return nil, err
		}
	}
	return guards, nil
}

// checkout is a repository's working files, and the git folder that has their index.
type checkout struct{ top, gitDir string }

// checkoutOf returns the working files in the root that go with a git folder: a repository's, a submodule's or a linked worktree's.
func (w *workspace) checkoutOf(dir string, settings []setting) (c checkout, ok bool) {
	if !within(w.root, dir) {
		pointer, _ := os.ReadFile(filepath.Join(w.root, gitFolder)) // in a repository of its own, it is a folder
		gitDir := policy.Real(policy.Locate([]string{w.root}, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))))
		return checkout{w.root, gitDir}, filepath.Dir(gitDir) == filepath.Join(dir, "worktrees")
	}
	c, ok = checkout{filepath.Dir(dir), dir}, filepath.Base(dir) == gitFolder
	for _, s := range settings {
		if s.key == "core.worktree" {
			c.top, ok = policy.Real(policy.Locate([]string{dir}, s.value)), true
		}
	}
	return c, ok && within(w.root, c.top)
}

// pathsThatRun guards the hooks and further settings that a repository's settings name in the root.
func (w *workspace) pathsThatRun(settings []setting, dir string, c checkout) (guards []guard) {
	for _, s := range settings {
		from := dir
		if s.key == "core.hookspath" {
			from = c.top
		} else if !s.isInclude() {
			continue
		}
		path := policy.Real(policy.Locate([]string{from}, s.value))
		// While another command runs, a path that is not guarded already could be swapped for a link as it is mounted.
		if _, guarded := w.before.leadsTo[path]; path == w.root || !within(w.root, path) || w.running > 1 && !guarded {
			continue
		}
		if info, err := os.Lstat(path); err == nil {
			w.before.leadsTo[path] = ""
			guards = append(guards, guard{Guard: policy.Guard{ReadOnly: true}, path: path, kind: info.Mode().Type()})
		} else {
			w.before.missing = append(w.before.missing, path)
		}
	}
	return guards
}
