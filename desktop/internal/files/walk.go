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
	"strings"
	"sync/atomic"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// batchSize bounds the names that are read at once, and so the wait for a Stop.
const batchSize = 5000

// readFolder yields what is in dir. Each batch is sorted by name; the batches come in the file system's order.
func readFolder(ctx context.Context, dir *os.Root) iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		self, err := dir.Open(".")
		if err == nil {
			defer self.Close()
		}
		for err == nil && ctx.Err() == nil {
			var batch []fs.FileInfo
			batch, err = self.Readdir(batchSize)
			slices.SortFunc(batch, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
			for _, info := range batch {
				if ctx.Err() != nil || !yield(info, nil) {
					return
				}
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			yield(nil, err)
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
	// skip, unless empty, says why it is to be left out.
	skip api.SkipReason
}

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
	for info, err := range readFolder(ctx, dir.Root) {
		if err != nil {
			return err
		}
		v := visited{entry: entry{info.Name(), info}, dir: dir, relative: path.Join(relative, info.Name())}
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
		shown := filepath.Join(named, v.relative)
		if v.info.IsDir() {
			shown += "/"
		}
		tally.Paths = append(tally.Paths, shown)
	}
}
