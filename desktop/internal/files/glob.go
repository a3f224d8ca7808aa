package files

import (
	"math"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

const (
	maxGlob = 1024
	// maxBraces bounds the work for one path, which multiplies with each {a,b}.
	maxBraces = 4
)

// glob chooses paths below a folder. They have forward slashes, and are compared in one Unicode normalisation.
type glob struct {
	pattern string
	// exclude inverts the choice.
	exclude bool
	// base is the folders that pattern starts with, ending in a slash, and depth the most slashes in a match.
	base  string
	depth int
}

func checkGlob(argument, pattern string) error {
	switch {
	case len(pattern) > maxGlob || strings.Count(pattern, "{") > maxBraces:
		return invalid("%s has at most %d bytes and %d pairs of braces", argument, maxGlob, maxBraces)
	case !doublestar.ValidatePattern(pattern):
		return invalid("%s is not a glob, such as *.go or src/**/*.{js,ts}", argument)
	case path.IsAbs(pattern) || strings.HasPrefix(pattern, "../"):
		return invalid("%s starts at path; give the folder there", argument)
	}
	return nil
}

func newGlob(pattern string) glob {
	g := glob{pattern: strings.TrimPrefix(norm.NFC.String(pattern), "./"), depth: math.MaxInt}
	if base, _ := doublestar.SplitPattern(g.pattern); base != "." {
		g.base = base + "/"
	}
	if !strings.Contains(g.pattern, "**") {
		g.depth = strings.Count(g.pattern, "/")
	}
	return g
}

// newSearchGlob reads pattern as ripgrep does: with no slash it matches a name at any depth, and a leading ! excludes.
func newSearchGlob(pattern string) glob {
	pattern, exclude := strings.CutPrefix(pattern, "!")
	if strings.HasSuffix(pattern, "/") || pattern == "" {
		pattern += "**"
	} else if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	g := newGlob(pattern)
	g.exclude = exclude
	return g
}

func (g glob) matches(relative string, isDir bool) bool {
	pattern := g.pattern
	if isDir {
		pattern = strings.TrimSuffix(pattern, "/")
	}
	return (pattern == "**" || doublestar.MatchUnvalidated(pattern, norm.NFC.String(relative))) != g.exclude
}

// reaches reports whether something below a folder may match.
func (g glob) reaches(folder string) bool {
	if g.exclude {
		return g.matches(folder, true)
	}
	folder = norm.NFC.String(folder) + "/"
	return strings.Count(folder, "/") <= g.depth && (strings.HasPrefix(folder, g.base) || strings.HasPrefix(g.base, folder))
}
