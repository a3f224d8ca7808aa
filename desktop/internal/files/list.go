package files

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

const maxEntries = 5000

func checkList(args api.ListFilesArgs) error { return checkGlob("pattern", args.Pattern) }

func (t tools) list(ctx context.Context, target tool.Target, args api.ListFilesArgs) (data api.ListFilesData, err error) {
	w := walker{
		fence: t.fence(), target: target, verdict: t.rules.Entries(target),
		glob: newGlob(cmp.Or(args.Pattern, "*")), includeIgnored: args.IncludeIgnored,
	}
	dir, err := w.openFolder(target.Path)
	if err != nil {
		return data, err
	}
	keepFirst := func() {
		slices.SortFunc(data.Entries, func(a, b api.FileEntry) int { return strings.Compare(a.Name, b.Name) })
		if len(data.Entries) > maxEntries {
			data.Entries, data.Truncated = data.Entries[:maxEntries], true
		}
	}
	var left skipped
	w.visit = func(v visited) {
		if v.skip != "" {
			left.add(args.Path, v)
		} else if data.Entries = append(data.Entries, describe(v)); len(data.Entries) == 2*maxEntries {
			keepFirst()
		}
	}
	err = w.walk(ctx, dir)
	keepFirst()
	data.Skipped = left
	return data, err
}

func describe(v visited) api.FileEntry {
	described := api.FileEntry{Name: v.relative, Type: api.FileOther}
	switch v.info.Mode().Type() {
	case fs.ModeDir:
		described.Type = api.FileDirectory
	case fs.ModeSymlink:
		described.Type = api.FileLink
	case 0:
		described.Type, described.Size = api.FileRegular, new(v.info.Size())
	}
	return described
}
