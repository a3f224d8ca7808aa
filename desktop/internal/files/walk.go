package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// batchSize bounds the names that are read at once, and so the wait for a Stop.
const batchSize = 5000

// readNames yields the names in dir. Each batch is sorted; the batches come in the file system's order.
func readNames(ctx context.Context, dir *os.Root) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		self, err := dir.Open(".")
		if err == nil {
			defer self.Close()
		}
		for err == nil && ctx.Err() == nil {
			var batch []string
			batch, err = self.Readdirnames(batchSize)
			slices.Sort(batch)
			for _, name := range batch {
				if ctx.Err() != nil || !yield(name, nil) {
					return
				}
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			yield("", err)
		}
	}
}

// sharedFolder is an open folder that is closed when its last user releases it.
type sharedFolder struct {
	*os.Root
	otherUsers atomic.Int32
}

func (f *sharedFolder) retain() { f.otherUsers.Add(1) }

func (f *sharedFolder) release() {
	if f.otherUsers.Add(-1) < 0 {
		_ = f.Close()
	}
}

// visited is one thing that a walk came upon.
type visited struct {
	entry
	// dir is open during the visit, and after it if it is retained.
	dir *sharedFolder
	// relative is the path below the walk's target, with forward slashes.
	relative string
	// skip, unless empty, says why it is to be left out. Its info may then be nil.
	skip api.SkipReason
}

// path returns v's path as a call would spell it that named the walk's target so.
func (v visited) path(named string) string { return filepath.ToSlash(filepath.Join(named, v.relative)) }

// walker goes through the folders below a target, depth first. It follows no link and enters no .git folder.
type walker struct {
	fence
	target         tool.Target
	verdict        func(realPath string, info fs.FileInfo) policy.Verdict
	glob           glob
	includeIgnored bool
	// visit gets what the glob matches, and each folder that is left out although the glob reaches into it.
	visit func(visited)
}

// walk visits what is below the target, which is open as dir, until ctx ends. It closes dir.
func (w walker) walk(ctx context.Context, dir *os.Root) error {
	var rules ignoreRules
	if root, _, err := w.place(w.target.Path); err == nil && !w.includeIgnored {
		rules = ignoreRulesAbove(w.target.Path, root)
	}
	return errors.Join(w.walkFolder(ctx, &sharedFolder{Root: dir}, w.target.Path, "", rules), ctx.Err())
}

func (w walker) walkFolder(ctx context.Context, dir *sharedFolder, realPath, relative string, rules ignoreRules) error {
	defer dir.release()
	if !w.includeIgnored {
		rules = rules.within(realPath)
	}
	for name, err := range readNames(ctx, dir.Root) {
		if err != nil {
			return err
		}
		// Readdir would describe it too, but on Windows not always with the identity that open compares.
		info, err := dir.Lstat(name)
		v := visited{entry: entry{name, info}, dir: dir, relative: path.Join(relative, name)}
		if err != nil {
			if v.skip = api.SkipUnreadable; !errors.Is(err, fs.ErrNotExist) {
				w.visit(v)
			}
			continue
		}
		matches := w.glob.matches(v.relative, info.IsDir())
		descend := info.IsDir() && v.name != ".git" && w.glob.reaches(v.relative)
		if !matches && !descend {
			continue
		}
		child := filepath.Join(realPath, v.name)
		switch {
		case w.protects(info), w.verdict(child, info) != policy.Allow:
			v.skip = api.SkipPolicy
		case rules.ignores(child, info.IsDir()):
			v.skip = api.SkipIgnored
		}
		if matches || v.skip != "" {
			w.visit(v)
		}
		if !descend || v.skip != "" {
			continue
		}
		below, err := enter(dir.Root, v.entry)
		if err == nil {
			err = w.walkFolder(ctx, &sharedFolder{Root: below}, child, v.relative, rules)
		}
		if err != nil {
			v.skip = api.SkipUnreadable
			w.visit(v)
		}
	}
	return nil
}

// skipped tallies what a list or a search leaves out.
type skipped []api.SkippedFiles

// add counts v, which lies below the path that the call named.
func (s *skipped) add(named string, v visited) {
	const examples = 5
	i := slices.IndexFunc(*s, func(each api.SkippedFiles) bool { return each.Reason == v.skip })
	if i < 0 {
		i, *s = len(*s), append(*s, api.SkippedFiles{Reason: v.skip})
	}
	tally := &(*s)[i]
	if tally.Count++; tally.Count <= examples {
		shown := v.path(named)
		if v.info != nil && v.info.IsDir() {
			shown += "/"
		}
		tally.Paths = append(tally.Paths, shown)
	}
}
