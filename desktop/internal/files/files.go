// Package files is the tools that read, write, list and search files, confined to a few folders.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

// The names of the tools.
const (
	ReadTool   = "read_local_file"
	WriteTool  = "write_local_file"
	ListTool   = "list_local_files"
	SearchTool = "search_local_files"
)

// New returns the file tools. They reach what lies in roots, but for the files
// and folders in protected. All of these paths are absolute.
func New(roots, protected []string) tool.Set {
	s := newScope(roots, protected)
	where := " Only these folders can be reached, and a relative path starts at the first: " + strings.Join(roots, ", ")
	return tool.Set{{
		Name: ReadTool, ReadOnly: true, Check: tool.Check(checkRead), Target: s.target(tool.Reads), Run: run(s, s.read),
		Description: "Read up to 1 MiB of a file on the user's computer. If more follows, nextOffset says where." + where,
		InputSchema: schema(`"path"`, `"offset":{"type":"integer","minimum":0,"description":"The first byte to read."},
			"limit":{"type":"integer","minimum":1,"description":"The most bytes to read."}`),
	}, {
		Name: WriteTool, Check: tool.Check(checkWrite), Target: s.target(tool.Writes), Run: run(s, s.write),
		Description: "Create or replace a file on the user's computer, atomically, making any missing folders." + where,
		InputSchema: schema(`"path"`, `"content":{"type":"string","description":"The whole new text."},
			"contentBase64":{"type":"string","description":"The whole new bytes, in place of content."}`),
	}, {
		Name: ListTool, ReadOnly: true, Check: tool.Check(checkList), Target: s.target(tool.Reads), Run: run(s, s.list),
		Description: "List one folder on the user's computer." + where,
		InputSchema: schema(``, `"pattern":{"type":"string","description":"A glob that names must match, such as *.go."}`),
	}, {
		Name: SearchTool, ReadOnly: true, Check: tool.Check(checkSearch), Target: s.target(tool.Reads), Run: run(s, s.search),
		Description: "Find the lines that match a pattern, in a text file or all those under a folder on the user's computer." + where,
		InputSchema: schema(`"pattern"`, `"pattern":{"type":"string","description":"A regular expression (RE2)."}`),
	}}
}

// run adapts act to Tool.Run. act opens only target, the real path that the policy judged.
func run[Args, Data any](s scope, act func(ctx context.Context, target string, args Args) (Data, error)) func(context.Context, tool.Call) tool.Result {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if call.Target.Path == "" {
			_, err := s.target(tool.Reads)(call.Args) // for the reason
			return tool.Refuse(cmp.Or(err, errLink))
		}
		return tool.Func(func(ctx context.Context, args Args) (Data, error) { return act(ctx, call.Target.Path, args) })(ctx, call)
	}
}

func schema(required, properties string) api.JSON {
	return api.JSON(`{"type":"object","additionalProperties":false,"required":[` + required +
		`],"properties":{"path":{"type":"string"},` + properties + `}}`)
}

// about words err for the model, with the path as the call spelled it.
func about(path string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("path %q: %w", path, err)
}

func invalid(why string) error { return fmt.Errorf("%w: %s", tool.ErrRefused, why) }
