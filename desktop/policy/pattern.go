package policy

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/onceward/onceward/internal/userpath"
)

const wildcards = `*?[]{}\`

// Pattern is a glob on paths. It also covers all that lies under what it matches.
type Pattern struct {
	text string
	// start is the part before the first wildcard, absolute or relative to each root. The rest is glob.
	start, glob string
}

// ParsePattern reads a pattern. A name alone, such as "*.pem", matches at any depth in a root.
// One with a slash starts at each root, unless it is absolute or starts at ~.
func ParsePattern(text string) (Pattern, error) {
	text = strings.TrimSpace(text)
	slashed := filepath.ToSlash(text)
	names := strings.Split(strings.TrimSuffix(slashed, "/"), "/")
	if text == "" || text[0] == '!' || slices.Contains(names, "..") || !doublestar.ValidatePattern(slashed) {
		return Pattern{}, fmt.Errorf(`%q is not a path pattern: write a glob such as "*.pem", "src/**" or "~/notes", with no .. and no ! at its start`, text)
	}
	if len(names) == 1 && !slices.Contains([]string{"", ".", "~"}, names[0]) {
		return Pattern{text: text, glob: "**/" + names[0]}, nil
	}
	plain := slices.IndexFunc(names, func(name string) bool { return strings.ContainsAny(name, wildcards) })
	if plain < 0 {
		plain = len(names)
	}
	start := ""
	for _, name := range names[:plain] {
		start += name + "/"
	}
	start, err := userpath.ExpandHome(filepath.FromSlash(start))
	return Pattern{text: text, start: start, glob: path.Join(names[plain:]...)}, err
}

// globs returns the pattern as globs on absolute paths, spelled by spell.
// It holds both where the pattern's start is and where that really leads.
func (p Pattern) globs(roots []string, spell func(string) string) (globs []string) {
	for _, start := range p.starts(roots) {
		for _, start := range []string{start, Real(start)} {
			var escaped strings.Builder
			for _, c := range []byte(spell(start)) {
				if strings.IndexByte(wildcards, c) >= 0 {
					escaped.WriteByte('\\')
				}
				escaped.WriteByte(c)
			}
			glob := strings.TrimSuffix(escaped.String(), "/")
			if p.glob != "" {
				glob += "/" + spell(p.glob)
			}
			globs = append(globs, strings.TrimSuffix(glob, "/**")+"/**")
		}
	}
	return slices.Compact(globs)
}

func (p Pattern) starts(roots []string) (starts []string) {
	if filepath.IsAbs(p.start) {
		starts = []string{filepath.Clean(p.start)}
		// Where the disk has no /build, that is how a .gitignore spells ./build.
		if _, err := os.Lstat(p.start); err == nil || p.text[0] != '/' {
			return starts
		}
	}
	for _, root := range roots {
		starts = append(starts, filepath.Join(root, p.start))
	}
	return starts
}

// spelledOut returns the paths that the pattern names with its wildcards left out: ".vscode/*.json" names ".vscode/.json".
func (p Pattern) spelledOut(roots []string) []string {
	paths := p.starts(roots)
	for i := range paths {
		paths[i] = filepath.Join(paths[i], strings.NewReplacer("*", "", "?", "").Replace(p.glob))
	}
	return paths
}

// exact spells a path for the rules that allow. They match no other letter case, which may be another file.
func exact(path string) string { return norm.NFC.String(filepath.ToSlash(path)) }

// loose spells a path for the rules that restrict. It is the same for any two spellings that some file system
// takes for one: letter case, Unicode form, the invisible characters that HFS+ ignores, and the dots and spaces
// that Windows drops from the end of a name.
func loose(path string) string {
	path = filepath.ToSlash(path)
	if strings.ContainsFunc(path, func(c rune) bool { return c >= utf8.RuneSelf }) {
		path = strings.Map(func(c rune) rune {
			if unicode.Is(unicode.Cf, c) {
				return -1
			}
			return unicode.ToUpper(c) // as NTFS compares names, so that a dotless ı is an i
		}, norm.NFD.String(path))
		path = norm.NFC.String(cases.Fold().String(path))
	}
	path = strings.ToLower(path)
	if !strings.Contains(path, "./") && !strings.Contains(path, " /") && strings.TrimRight(path, ". ") == path {
		return path
	}
	return eachName(path, func(name string) string { return strings.TrimRight(name, ". ") })
}

// withoutStreams drops the names of NTFS streams: ".env::$DATA" is ".env".
func withoutStreams(path string) string {
	volume := filepath.VolumeName(path)
	return volume + filepath.FromSlash(eachName(filepath.ToSlash(path[len(volume):]), func(name string) string {
		name, _, _ = strings.Cut(name, ":")
		return name
	}))
}

// eachName rewrites the names in a path with slashes, but for one that would become empty.
func eachName(path string, rewrite func(string) string) string {
	names := strings.Split(path, "/")
	for i, name := range names {
		if name = rewrite(name); name != "" {
			names[i] = name
		}
	}
	return strings.Join(names, "/")
}
