package files

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/git-pkgs/gitignore"

	"github.com/onceward/onceward/desktop/internal/textfile"
)

const maxIgnoreFile = 1 << 20

// ignoreRules are what git ignores in one folder. The zero value ignores nothing.
//
// Their files are read by path, outside the fence: a repository may begin above the
// root, and what they hold only ever leaves things out.
type ignoreRules struct {
	// top is the folder that the matcher's paths start at.
	top     string
	files   []ignoreFile
	matcher *gitignore.Matcher
}

type ignoreFile struct {
	dir      string
	patterns []byte
}

// ignoreRulesAbove returns the rules that dir inherits: from the top of its repository, or else from root.
// If they ignore dir itself it inherits none, since the call asked for it by name.
func ignoreRulesAbove(dir, root string) (rules ignoreRules) {
	var above []string
	at := dir
	for !isRepository(at) && filepath.Dir(at) != at {
		at = filepath.Dir(at)
		above = append(above, at)
	}
	if !isRepository(at) {
		above = above[:slices.Index(above, root)+1]
	}
	for _, folder := range slices.Backward(above) {
		rules = rules.within(folder)
	}
	if rules.ignores(dir, true) {
		return ignoreRules{}
	}
	return rules
}

func isRepository(dir string) bool { return exists(filepath.Join(dir, ".git")) }

// within returns the rules for dir, given those of the folder that holds it.
func (r ignoreRules) within(dir string) ignoreRules {
	if isRepository(dir) {
		r = ignoreRules{}.with(dir, filepath.Join(".git", "info", "exclude"))
	}
	return r.with(dir, ".gitignore")
}

// with returns r and the patterns of a file in dir. Like git, it passes over a file that is a link or cannot be read.
func (r ignoreRules) with(dir, name string) ignoreRules {
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxIgnoreFile {
		return r
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return r
	}
	defer file.Close()
	patterns, _ := io.ReadAll(io.LimitReader(file, maxIgnoreFile))
	if r.matcher == nil {
		r.top = dir
	}
	r.files = append(slices.Clip(r.files), ignoreFile{r.relative(dir), textfile.Detect(patterns).Decode(patterns)})
	r.matcher = gitignore.New("")
	for _, each := range r.files {
		r.matcher.AddPatterns(each.patterns, each.dir)
	}
	return r
}

func (r ignoreRules) relative(realPath string) string {
	return strings.TrimPrefix(filepath.ToSlash(realPath[len(r.top):]), "/")
}

func (r ignoreRules) ignores(realPath string, isDir bool) bool {
	return r.matcher != nil && r.matcher.MatchPath(r.relative(realPath), isDir)
}
