package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/grep"
	"github.com/onceward/onceward/desktop/tool"
)

const (
	maxMatches = 500
	maxContext = 100
	// maxWorkers bounds the memory of a search, since each may hold a line of 4 MiB.
	maxWorkers = 8
	// filesPerBatch is enough work to be worth waking a worker for.
	filesPerBatch = 32
)

func checkSearch(args api.SearchFilesArgs) error {
	switch err := grep.Check(args.Pattern); {
	case args.Pattern == "":
		return invalid("give a pattern, which is a regular expression")
	case err != nil:
		return invalid("%s", err)
	case args.Context < 0 || args.Context > maxContext:
		return invalid("context is from 0 to %d lines", maxContext)
	case args.Limit < 0:
		return invalid("limit cannot be negative")
	}
	return checkGlob("glob", args.Glob)
}

// search is one call of the search tool.
type search struct {
	args    api.SearchFilesArgs
	pattern *grep.Pattern
	found   grep.Matches
	skipped skipped
}

func (t tools) search(ctx context.Context, target tool.Target, args api.SearchFilesArgs) (data api.SearchFilesData, err error) {
	s := search{args: args, found: grep.Matches{Limit: min(cmp.Or(args.Limit, maxMatches), maxMatches)}}
	if s.pattern, err = grep.Compile(args.Pattern, args.IgnoreCase); err != nil {
		return data, invalid("%s", err)
	}
	fence := t.fence()
	parent, seen, err := fence.find(target.Path)
	if err != nil {
		return data, err
	}
	defer parent.Close()
	if !seen.info.IsDir() {
		err = scanFile(ctx, grep.NewScanner(s.pattern, args.Context), parent, seen, args.Path, &s.found)
	} else if dir, failed := enter(parent, seen); failed != nil {
		err = failed
	} else {
		err = s.folder(ctx, dir, walker{
			fence: fence, target: target, verdict: t.rules.Entries(target),
			glob: newSearchGlob(args.Glob), includeIgnored: args.IncludeIgnored,
		})
	}
	data = api.SearchFilesData{Matches: s.found.List, Truncated: s.found.More, Skipped: s.skipped}
	for _, each := range s.skipped {
		if each.Reason == api.SkipUnreadable {
			data.Unread = each.Count
		}
	}
	return data, err
}

func scanFile(ctx context.Context, scanner *grep.Scanner, dir *os.Root, seen entry, path string, found *grep.Matches) error {
	file, info, err := open(dir, seen)
	if err != nil {
		return err
	}
	defer file.Close()
	return scanner.Scan(ctx, io.LimitReader(file, info.Size()), path, found) // the limit saves the read that finds the end
}

// batch is some neighbouring files, and once done is closed, what was found in them.
type batch struct {
	files []visited
	found grep.Matches
	done  chan struct{}
}

// folder searches below dir. One goroutine walks, several scan, and this one takes
// their batches in the order of the walk, so that the result does not depend on timing.
func (s *search) folder(ctx context.Context, dir *os.Root, w walker) error {
	searching, enough := context.WithCancel(ctx)
	defer enough()
	workers, limit := min(runtime.GOMAXPROCS(0), maxWorkers), s.found.Limit
	toScan, inOrder := make(chan *batch, 2*workers), make(chan *batch, 2*workers)
	var running sync.WaitGroup
	var walkErr error
	running.Go(func() {
		defer close(toScan)
		defer close(inOrder)
		var files []visited
		send := func() {
			b := &batch{files, grep.Matches{Limit: limit}, make(chan struct{})}
			toScan <- b
			inOrder <- b
			files = make([]visited, 0, filesPerBatch)
		}
		w.visit = func(v visited) {
			if v.skip == "" && v.info.Mode()&fs.ModeSymlink != 0 {
				v.skip = api.SkipLink
			}
			if v.name == ".git" || v.skip == "" && !v.info.Mode().IsRegular() {
				return
			}
			v.dir.retain()
			if files = append(files, v); len(files) == filesPerBatch {
				send()
			}
		}
		walkErr = w.walk(searching, dir)
		send()
	})
	for range workers {
		running.Go(func() {
			scanner := grep.NewScanner(s.pattern, s.args.Context)
			for b := range toScan {
				s.scan(searching, scanner, b)
			}
		})
	}
	for b := range inOrder {
		if <-b.done; !s.found.More && !s.take(b) {
			enough()
		}
	}
	running.Wait()
	if s.found.More {
		return ctx.Err()
	}
	return cmp.Or(ctx.Err(), walkErr)
}

func (s *search) scan(ctx context.Context, scanner *grep.Scanner, b *batch) {
	defer close(b.done)
	for i, v := range b.files {
		if v.skip == "" && !b.found.More && ctx.Err() == nil {
			switch err := scanFile(ctx, scanner, v.dir.Root, v.entry, v.path(s.args.Path), &b.found); {
			case errors.Is(err, grep.ErrBinary):
				b.files[i].skip = api.SkipBinary
			case err != nil:
				b.files[i].skip = api.SkipUnreadable
			}
		}
		v.dir.release()
	}
}

// take adds a scanned batch to the result, and reports whether it can take more.
func (s *search) take(b *batch) bool {
	for _, v := range b.files {
		if v.skip != "" {
			s.skipped.add(s.args.Path, v)
		}
	}
	for _, match := range b.found.List {
		s.found.Add(match)
	}
	s.found.More = s.found.More || b.found.More
	return !s.found.More
}
