package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/onceward/onceward/desktop/tool"
)

// A file cannot list its other names, so they are looked for where guarded files usually are. These bound the search.
const (
	maxEntries = 5000 // of one folder
	maxDepth   = 3
)

// shortName matches an 8.3 name such as GIT~1. Windows expands those in a real path, but a mounted FAT or NTFS disk does not.
var shortName = regexp.MustCompile(`^[^.~]{1,6}~[0-9]{1,6}(\.[^.]{1,3})?$`)

type symlink struct {
	path string
	// leadsTo is a real path, spelled loosely.
	leadsTo string
}

// lookup judges files by all the names that can be found for them, during one call.
type lookup struct {
	rules  *pathRules
	action tool.Action
	// symlinks returns the symbolic links in the usual folders, such as .bashrc leading to dotfiles/bashrc.
	symlinks func() []symlink

	mu sync.Mutex
	// hardLinked holds, by the folder searched, the restricted files that have more than one name.
	hardLinked map[string][]namedFile
}

type namedFile struct {
	path string
	info fs.FileInfo
}

// lookup starts a lookup. Unless fresh, it makes do with the symbolic links that were found at the start, and so reads no folder.
func (p *pathRules) lookup(action tool.Action, fresh bool) *lookup {
	l := &lookup{rules: p, action: action, hardLinked: map[string][]namedFile{}}
	l.symlinks = func() []symlink { return p.symlinks }
	if fresh {
		l.symlinks = sync.OnceValue(l.findSymlinks)
	}
	return l
}

// judge returns what the rules say about the file at a real path. Only that path can allow it; any of its names can restrict it.
func (l *lookup) judge(path string, info fs.FileInfo) finding {
	found := l.rules.judgeName(l.action, path)
	if strings.Contains(path[len(filepath.VolumeName(path)):], ":") {
		found = found.stricter(l.restrict(withoutStreams(path)))
	}
	if strings.Contains(path, "~") && l.hasShortName(path) {
		found = found.stricter(finding{verdict: Ask, rule: "the default for short names", why: path + " may be the short name of a guarded file.", guard: "8.3"})
	}
	spelled := loose(path)
	for _, link := range l.symlinks() {
		if rest, ok := strings.CutPrefix(spelled, link.leadsTo); ok && (rest == "" || rest[0] == '/') {
			below, _ := Within(ancestor(path, strings.Count(rest, "/")), path)
			found = found.stricter(l.restrictAlias(path, filepath.Join(link.path, below)))
		}
	}
	if info != nil && hasHardLinks(info) {
		for _, other := range l.hardLinksNear(path) {
			if other.path != path && os.SameFile(info, other.info) {
				found = found.stricter(l.restrictAlias(path, other.path))
			}
		}
	}
	return found
}

// hasShortName reports whether a path passes, below its root, through something that exists under a short name.
func (l *lookup) hasShortName(path string) bool {
	root, _ := l.rules.rootOf(path)
	for ; len(path) > len(root) && path != filepath.Dir(path); path = filepath.Dir(path) {
		if shortName.MatchString(filepath.Base(path)) {
			if _, err := os.Lstat(path); err == nil {
				return true
			}
		}
	}
	return false
}

// restrict is judgeName for a name that cannot allow.
func (l *lookup) restrict(name string) finding {
	if found := l.rules.judgeName(l.action, name); found.verdict > Allow {
		return found
	}
	return finding{}
}

func (l *lookup) restrictAlias(path, alias string) finding {
	found := l.restrict(alias)
	if found.verdict != 0 {
		found.why = path + " is the same file as " + alias + ". " + found.why
	}
	return found
}

func (l *lookup) findSymlinks() (links []symlink) {
	for _, folder := range l.usualFolders() {
		l.visit(folder, 1, func(path string, entry fs.DirEntry) {
			if entry.Type()&fs.ModeSymlink != 0 {
				links = append(links, symlink{path, loose(Real(path))})
			}
		})
	}
	return links
}

// hardLinksNear returns the restricted files with several names in the usual folders, and in those from path up to its root.
func (l *lookup) hardLinksNear(path string) (files []namedFile) {
	folders := l.usualFolders()
	if root, inRoot := l.rules.rootOf(path); inRoot {
		for folder := filepath.Dir(path); len(folder) > len(root); folder = filepath.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, folder := range folders {
		if _, searched := l.hardLinked[folder]; !searched {
			l.hardLinked[folder] = nil
			l.visit(folder, 1, func(path string, entry fs.DirEntry) {
				if l.restrict(path).verdict == 0 {
					return
				}
				if info, err := entry.Info(); err == nil && hasHardLinks(info) {
					l.hardLinked[folder] = append(l.hardLinked[folder], namedFile{path, info})
				}
			})
		}
		files = append(files, l.hardLinked[folder]...)
	}
	return files
}

// usualFolders returns the roots and the home folder.
func (l *lookup) usualFolders() []string {
	folders := slices.Clone(l.rules.roots)
	if home, err := os.UserHomeDir(); err == nil && !slices.Contains(folders, home) {
		folders = append(folders, home)
	}
	return folders
}

// visit calls see for each entry of folder, and of the folders in it that may hold guarded files. It passes over what it cannot read.
func (l *lookup) visit(folder string, depth int, see func(path string, entry fs.DirEntry)) {
	dir, err := os.Open(folder)
	if err != nil {
		return
	}
	entries, _ := dir.ReadDir(maxEntries)
	_ = dir.Close() // it was only read
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if see(path, entry); !entry.IsDir() || depth == maxDepth {
			continue
		}
		name := loose(entry.Name())
		if secrets.folders[name] || l.action == tool.Writes && runsLater.folders[name] || depth == 1 && l.restrict(path).verdict != 0 {
			l.visit(path, depth+1, see)
		}
	}
}
