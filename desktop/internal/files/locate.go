package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

const (
	maxPath = 4096
	// maxLinks is how many links one path may pass through, as on Linux.
	maxLinks = 40
)

// target returns the Tool.Target of a tool that does action to its "path" argument.
func (s scope) target(action tool.Action) func(api.JSON) (tool.Target, error) {
	return func(encoded api.JSON) (tool.Target, error) {
		var args struct {
			Path string `json:"path"`
		}
		if api.Unmarshal(encoded, &args) != nil {
			return tool.Target{}, invalid("path must be a string")
		}
		real, err := s.locate(args.Path)
		if err != nil {
			return tool.Target{}, about(args.Path, err)
		}
		return tool.Target{Action: action, Path: real}, nil
	}
}

// locate returns the real path of what a call means by path, if the tools may reach it.
func (s scope) locate(path string) (string, error) {
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return "", invalid(fmt.Sprintf("a path has at most %d bytes, and no NUL", maxPath))
	}
	if path == "~" || strings.HasPrefix(path, "~/") { // or a write would make a folder of that name
		return "", invalid("~ is not expanded; give the full path")
	}
	real := resolve(policy.Locate(s.roots, path))
	_, _, err := s.place(real)
	return real, err
}

// resolve follows every link in an absolute path, of which the end need not exist.
// It leaves a loop of links in place, to be refused when it is opened.
func resolve(path string) string {
	links := 0
	var follow func(path string) string
	follow = func(path string) string {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
		if filepath.Dir(path) == path {
			return path
		}
		dir := follow(filepath.Dir(path))
		path = filepath.Join(dir, filepath.Base(path))
		next, err := os.Readlink(path)
		if err != nil || links == maxLinks {
			return path
		}
		links++
		return follow(policy.Locate([]string{dir}, next))
	}
	return follow(path)
}
