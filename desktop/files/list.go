package files

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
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

func (s shared) list(ctx context.Context, args patternArgs) (data listData, err error) {
	pattern := cmp.Or(args.Pattern, "*")
	if _, err := path.Match(pattern, ""); err != nil {
		return data, invalid("pattern is not a glob")
	}
	defer func() { err = about(args.Path, err) }()
	fence := s.fence()
	parent, name, err := fence.parent(args.Path, false)
	if err != nil {
		return data, err
	}
	defer parent.Close()
	dir, err := fence.enter(parent, name)
	if err != nil {
		return data, err
	}
	defer dir.Close()
	found, err := fs.ReadDir(dir.FS(), ".")
	for _, each := range found {
		if matched, _ := path.Match(pattern, each.Name()); !matched { // the pattern was checked above
			continue
		}
		if data.Truncated = len(data.Entries) == maxEntries; data.Truncated || ctx.Err() != nil {
			return data, ctx.Err()
		}
		data.Entries = append(data.Entries, describe(dir, each))
	}
	return data, err
}

func describe(dir *os.Root, found fs.DirEntry) entry {
	described := entry{Name: found.Name(), Type: "other"}
	switch found.Type() {
	case fs.ModeDir:
		described.Type = "directory"
	case fs.ModeSymlink:
		described.Type = "link"
	case 0:
		described.Type = "file"
		if info, err := dir.Lstat(found.Name()); err == nil {
			described.Size = new(info.Size())
		}
	}
	return described
}
