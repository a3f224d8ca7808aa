package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	maxMatches = 500
	maxShown   = 500 // bytes of a matching line
	maxLine    = 4 << 20
	// sniffed is how much of a file's start is checked for a NUL, the sign that it is not text.
	sniffed = 4096
)

type searchData struct {
	Matches   []match `json:"matches"`
	Truncated bool    `json:"truncated"`
	// Unread counts the files and folders that could not be read to their end.
	Unread int `json:"unread,omitzero"`
}

type match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// finder is one search. It follows no links, and leaves out .git folders.
type finder struct {
	fence   fence
	pattern *regexp.Regexp
	found   searchData
}

func checkSearch(args patternArgs) error {
	_, err := searchPattern(args)
	return err
}

func searchPattern(args patternArgs) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil || args.Pattern == "" {
		return nil, errors.Join(invalid("pattern must be a regular expression"), err)
	}
	return pattern, nil
}

func (s scope) search(ctx context.Context, target string, args patternArgs) (searchData, error) {
	pattern, err := searchPattern(args)
	if err != nil {
		return searchData{}, err
	}
	f := &finder{fence: s.fence(), pattern: pattern}
	dir, name, err := f.fence.parent(target, false)
	if err == nil {
		defer dir.Close()
		err = f.visit(ctx, dir, name, args.Path)
	}
	return f.found, about(args.Path, err)
}

// visit searches name in dir, which the call knows as path.
func (f *finder) visit(ctx context.Context, parent *os.Root, name, path string) error {
	dir, err := f.fence.enter(parent, name)
	if errors.Is(err, errNotFolder) {
		return f.scan(ctx, parent, name, path)
	} else if err != nil {
		return err
	}
	defer dir.Close()
	return readNames(ctx, dir, func(batch []string) bool {
		for _, name := range batch {
			if f.found.Truncated || ctx.Err() != nil {
				return false
			}
			if info, err := dir.Lstat(name); name == ".git" || err == nil && info.Mode().Type()&^fs.ModeDir != 0 {
				continue
			}
			if err := f.visit(ctx, dir, name, filepath.Join(path, name)); err != nil && !errors.Is(err, errProtected) {
				f.found.Unread++
			}
		}
		return true
	})
}

func (f *finder) scan(ctx context.Context, dir *os.Root, name, path string) error {
	file, _, err := f.fence.open(dir, name)
	if err != nil {
		return err
	}
	defer file.Close()
	text := bufio.NewReaderSize(file, sniffed)
	if start, _ := text.Peek(sniffed); bytes.IndexByte(start, 0) >= 0 { // a short file is all start
		return nil
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLine)
	for number := 1; ctx.Err() == nil && lines.Scan(); number++ {
		line := lines.Bytes()
		if number == 1 {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		if !f.pattern.Match(line) {
			continue
		}
		if f.found.Truncated = len(f.found.Matches) == maxMatches; f.found.Truncated {
			break
		}
		shown := strings.ToValidUTF8(string(line[:min(len(line), maxShown)]), "\uFFFD")
		f.found.Matches = append(f.found.Matches, match{path, number, shown})
	}
	return errors.Join(lines.Err(), ctx.Err())
}
