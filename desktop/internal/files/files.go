// Package files is the tools that read, write, edit, list and search files, confined to a few folders.
package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// tools is what the file tools share.
type tools struct {
	scope
	// rules judge what a list or a search comes upon. The executor has judged the call itself.
	rules policy.Policy
	// writeLock is held by one write or edit at a time. Without it two edits of a file could both read
	// it before either writes, and the second would undo the first.
	writeLock chan struct{}
}

// Tools returns the file tools. They reach what lies in the policy's roots, but for
// the files and folders in protected. All of these paths are absolute.
func Tools(rules policy.Policy, protected []string) tool.Set {
	roots := rules.Roots
	t := tools{newScope(roots, protected), rules, make(chan struct{}, 1)}
	where := " Paths start at " + roots[0] + "."
	if len(roots) > 1 {
		where += " Also reaches " + strings.Join(roots[1:], ", ") + "."
	}
	return tool.Set{
		define(t, tool.Reads, checkRead, t.read, tool.Tool{
			Name: api.ReadFileTool, InputSchema: api.JSON(readSchema),
			Description: "Read a file or an image on the user's computer." + where,
		}),
		define(t, tool.Writes, checkWrite, t.write, tool.Tool{
			Name: api.WriteFileTool, InputSchema: api.JSON(writeSchema), Preview: t.previewWrite,
			Description: "Create or replace a whole file on the user's computer, making missing folders." + where,
		}),
		define(t, tool.Writes, checkEdit, t.edit, tool.Tool{
			Name: api.EditFileTool, InputSchema: api.JSON(editSchema), Preview: t.previewEdit,
			Description: "Replace exact text in a file on the user's computer. The edits apply in order, all or none. Returns a diff." + where,
		}),
		define(t, tool.Reads, checkList, t.list, tool.Tool{
			Name: api.ListFilesTool, InputSchema: api.JSON(listSchema),
			Description: "List a folder, or find files by glob, on the user's computer." + where,
		}),
		define(t, tool.Reads, checkSearch, t.search, tool.Tool{
			Name: api.SearchFilesTool, InputSchema: api.JSON(searchSchema),
			Description: "Find matching lines in a file or under a folder on the user's computer." + where,
		}),
		t.importTool(where),
	}
}

// define completes a tool. act gets arguments that have passed check, and opens only the target that the policy judged.
func define[Args, Data any](
	t tools, action tool.Action, check func(Args) error,
	act func(context.Context, tool.Target, Args) (Data, error), defined tool.Tool,
) tool.Tool {
	defined.ReadOnly = action == tool.Reads
	defined.Check = tool.Check(check)
	defined.Target = func(args api.JSON) (tool.Target, error) { return t.target(action, pathOf(args)) }
	defined.Run = func(ctx context.Context, call tool.Call) tool.Result {
		return tool.Func(func(ctx context.Context, args Args) (data Data, err error) {
			if err := check(args); err != nil {
				return data, err
			}
			if call.Target.Action != action {
				if _, err = defined.Target(call.Args); err == nil {
					err = invalid("the policy has not judged the path")
				}
				return data, err
			}
			if data, err = act(ctx, call.Target, args); err == nil {
				return data, nil
			}
			if errors.Is(err, fs.ErrNotExist) {
				err = t.notFound(ctx, call.Target.Path)
			}
			return data, about(pathOf(call.Args), err)
		})(ctx, call)
	}
	return defined
}

// pathOf returns the "path" argument. One that is not a string is for Check to refuse.
func pathOf(args api.JSON) string {
	var named struct {
		Path string `json:"path"`
	}
	_ = api.Unmarshal(args, &named)
	return named.Path
}

// about words err for the model, with the path as the call spelled it.
func about(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("path %.300q: %w", path, err)
}

// invalid returns the error of a call that is refused before it has any effect.
func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", tool.ErrRefused, fmt.Sprintf(format, args...))
}
