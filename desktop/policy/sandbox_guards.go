package policy

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/tool"
)

// Guard is how a confined command is kept from a file or a folder. A sandbox cannot ask, so
// what would ask is treated as denied. The zero Guard leaves a path open.
type Guard struct {
	// Hidden is set if the path may not be read unasked, and ReadOnly if it may not be written. Hidden implies ReadOnly.
	Hidden, ReadOnly bool
	// MustNotCreate is set if a new file at the path could do harm. A new secret does none.
	MustNotCreate bool
	// ByRule is set if a rule of the policy file restricts the path, rather than a default.
	ByRule bool
}

// Guards returns the Guard on each entry under a folder. It takes the entry's real path and its Lstat.
// If named, the person has shared the folder by name, which lifts a default that guards the folder itself.
func (p Policy) Guards(top string, named bool) func(path string, info fs.FileInfo) Guard {
	rules := p.pathRules()
	reading, writing := rules.lookup(tool.Reads, true), rules.lookup(tool.Writes, true)
	judge := func(l *lookup, path string, info fs.FileInfo) finding {
		found := l.judge(path, info)
		if info.IsDir() { // a folder named .env, or Head, is ordinary unless all that it could hold is guarded
			found = l.judge(anyEntryOf(path), nil)
		} else if info.Mode()&fs.ModeSymlink != 0 {
			found = found.stricter(l.judge(anyEntryOf(path), nil))
		}
		lifted := named && found.guard == rules.guard(l.action, anyEntryOf(top), loose(anyEntryOf(top))).guard
		if found.isDefault() && (lifted || isInDependency(path[len(top):]) && !isOfGit(found.guard)) {
			return finding{}
		}
		return found
	}
	return func(path string, info fs.FileInfo) Guard {
		write := judge(writing, path, info)
		// Only an allow rule can make a path writable that is not readable.
		if write.verdict == 0 {
			return Guard{}
		}
		read := judge(reading, path, info)
		if write.verdict <= Allow && read.verdict <= Allow {
			return Guard{}
		}
		_, runsCode := runsLater.match(path, loose(path))
		byRule := func(f finding) bool { return f.verdict > Allow && !f.isDefault() }
		return Guard{
			Hidden: read.verdict > Allow, ReadOnly: true, ByRule: byRule(read) || byRule(write),
			MustNotCreate: write.verdict > Allow && (runsCode || write.rule != read.rule),
		}
	}
}

// anyEntryOf returns a path in a folder whose last name no rule is likely to match.
func anyEntryOf(folder string) string { return filepath.Join(folder, "\x01") }

func (f finding) isDefault() bool {
	return f.verdict > Allow && strings.HasPrefix(f.rule, "the default")
}

// isInDependency reports whether a path lies in fetched packages. Their .pem files and editor
// settings are published, and some are needed to run them.
func isInDependency(path string) bool {
	path = filepath.ToSlash(path)
	return strings.Contains(path, "/node_modules/") || strings.Contains(path, "/site-packages/")
}

func isOfGit(guard string) bool { return strings.HasPrefix(guard, ".git/") }

// UnreadableOutsideRoots returns the real paths at or under which a rule restricts reading, where the rule names a place on the disk.
func (p Policy) UnreadableOutsideRoots() (starts []string) {
	for _, pattern := range slices.Concat(p.Read.Deny, p.Read.Ask) {
		if start := Real(filepath.Clean(pattern.start)); filepath.IsAbs(start) {
			if _, inRoot := p.pathRules().rootOf(start); !inRoot {
				starts = append(starts, start)
			}
		}
	}
	return starts
}
