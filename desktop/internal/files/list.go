package files

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
)

const maxEntries = 5000

type patternArgs struct {
	Path    string `json:"path"`
	Pattern string `json:"pattern"`
}

type listData struct {
	Entries   []entry `json:"entries"`
	Truncated bool    `json:"truncated"`
}

type entry struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Size *int64 `json:"size,omitzero"`
}

func checkList(args patternArgs) error {
	if _, err := path.Match(args.Pattern, ""); err != nil {
		return invalid("pattern is not a glob")
	}
	return nil
}

func (s scope) list(ctx context.Context, target string, args patternArgs) (data listData, err error) {
	pattern := cmp.Or(args.Pattern, "*")
	if err := checkList(args); err != nil {
		return data, err
	}
	defer func() { err = about(args.Path, err) }()
	fence := s.fence()
	parent, name, err := fence.parent(target, false)
	if err != nil {
		return data, err
	}
	defer parent.Close()
	dir, err := fence.enter(parent, name)
	if err != nil {
		return data, err
	}
	defer dir.Close()
	var first []string
	err = readNames(ctx, dir, func(batch []string) bool {
		for _, name := range batch {
			if matched, _ := path.Match(pattern, name); matched { // the pattern was checked above
				first = append(first, name)
			}
		}
		if slices.Sort(first); len(first) > maxEntries {
			first, data.Truncated = first[:maxEntries], true
		}
		return true
	})
	for _, name := range first {
		if ctx.Err() != nil {
			return data, ctx.Err()
		}
		data.Entries = append(data.Entries, describe(dir, name))
	}
	return data, err
}

func describe(dir *os.Root, name string) entry {
	described := entry{Name: name, Type: "other"}
	info, err := dir.Lstat(name)
	if err != nil {
		return described
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		described.Type = "directory"
	case fs.ModeSymlink:
		described.Type = "link"
	case 0:
		described.Type, described.Size = "file", new(info.Size())
	}
	return described
}
