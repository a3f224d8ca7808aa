package grep_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/grep"
)

func scan(t require.TestingT, expr string, lines int, file io.Reader) grep.Matches {
	pattern, err := grep.Compile(expr, false)
	require.NoError(t, err)
	found := grep.Matches{Limit: 500}
	require.NoError(t, grep.NewScanner(pattern, lines).Scan(context.Background(), file, "f", &found))
	return found
}

// pieces has the letters with three cases, and two whose UTF-16 holds the byte of a line end.
var pieces = []string{"a", "b", "ab", "A", "k", "K", "\u212a", "s", "S", "ſ", "é", "É", "語", "\u0a0a", "\u0100", "\ufffd", " ", "_", "1", "@", "`", "\r"}

func expression(t *rapid.T, depth int) string {
	kinds := 7
	if depth == 0 {
		kinds = 2
	}
	sub := func() string { return expression(t, depth-1) }
	switch rapid.IntRange(0, kinds).Draw(t, "kind") {
	case 0, 1:
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 3).Draw(t, "literal"), "")
	case 2:
		return rapid.SampledFrom([]string{".", `\w`, `\s`, `\b`, `\B`, "^", "$", `\A`, `\z`, "[ab]", "[Kk]", `\n`, "(?m:$)", "(?:)"}).Draw(t, "atom")
	case 3, 4:
		return sub() + sub()
	case 5:
		return "(?:" + sub() + "|" + sub() + ")"
	case 6:
		return rapid.SampledFrom([]string{"(", "(?i:", "(?-i:"}).Draw(t, "group") + sub() + ")"
	default:
		return "(?:" + sub() + ")" + rapid.SampledFrom([]string{"*", "+", "?", "+?", "{2}", "{0,2}", "{1,}", "{2,3}"}).Draw(t, "repeat")
	}
}

// plainScan is the specification: package regexp, on one line after another.
func plainScan(re *regexp.Regexp, text string, around int) (matches []api.LineMatch) {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	shown := 0
	for i, line := range lines {
		if !re.MatchString(line) {
			continue
		}
		match := api.LineMatch{Path: "f", Line: i + 1, Text: line}
		match.Before = append(match.Before, lines[max(shown, i-around):i]...)
		for shown = i + 1; shown < min(len(lines), i+1+around) && !re.MatchString(lines[shown]); shown++ {
			match.After = append(match.After, lines[shown])
		}
		matches = append(matches, match)
	}
	return matches
}

func TestTheSearchFindsWhatAPlainScanFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20), 0, 30).Draw(t, "lines")
		// After the head, a slow reader makes every line a block of its own.
		text := strings.Repeat(strings.Repeat("-", 450)+"\n", 10*rapid.IntRange(0, 1).Draw(t, "padded"))
		for _, line := range lines {
			text += strings.Join(line, "") + "\n"
		}
		text += rapid.SampledFrom([]string{"", "ab"}).Draw(t, "unended")
		saved := []byte(text)
		if order := rapid.IntRange(0, 2).Draw(t, "encoding"); order < 2 {
			saved, _ = unicode.UTF16(order == 1, unicode.UseBOM).NewEncoder().Bytes(saved)
		}
		for range 10 {
			expr, ignoreCase, around := expression(t, 3), rapid.Bool().Draw(t, "ignoreCase"), rapid.IntRange(0, 3).Draw(t, "context")
			pattern, err := grep.Compile(expr, ignoreCase)
			require.NoError(t, err)
			if ignoreCase {
				expr = "(?i)" + expr
			}
			file := io.Reader(bytes.NewReader(saved))
			if rapid.Bool().Draw(t, "slow") {
				file = iotest.OneByteReader(file)
			}
			found := grep.Matches{Limit: 500}
			require.NoError(t, grep.NewScanner(pattern, around).Scan(context.Background(), file, "f", &found))
			require.Equal(t, plainScan(regexp.MustCompile(expr), text, around), found.List, "%+q", expr)
		}
	})
}

func TestALiteralIsFoundAtEveryOffset(t *testing.T) {
	for before := range 70 {
		for _, after := range []int{0, 1, 8, 40} {
			line := strings.Repeat("q", before) + "qUiz" + strings.Repeat("z", after)
			for _, expr := range []string{"qUiz", "(?i)QUIZ", "U", `(?i)\w*quiz`} {
				assert.Len(t, scan(t, expr, 0, strings.NewReader(line)).List, 1, "%s in %s", expr, line)
			}
		}
	}
}

func TestALongLineIsCutAroundItsMatch(t *testing.T) {
	pad := strings.Repeat("é", 1<<20)
	found := scan(t, ".{0,1000}password.{0,1000}", 1, strings.NewReader(pad+"\n"+pad+"password"+pad[:1000]+"\npassword"+pad+"\n"+pad+"password"))
	side := strings.Repeat("é", 123)
	assert.Equal(t, []api.LineMatch{
		{Path: "f", Line: 2, Cut: true, Text: "…" + side + "password" + side + "…", Before: []string{pad[:500] + "…"}},
		{Path: "f", Line: 3, Cut: true, Text: "password" + side + side + "…"},
		{Path: "f", Line: 4, Cut: true, Text: "…" + side + side + "password"},
	}, found.List)
}

func TestAnAccentLateInAWindowsFileIsFound(t *testing.T) {
	found := scan(t, "café", 0, strings.NewReader(strings.Repeat("tea\n", 100_000)+"caf\xe9\n"))
	assert.Equal(t, []api.LineMatch{{Path: "f", Line: 100_001, Text: "café"}}, found.List)
}

func TestMatchesStopAtAMebibyte(t *testing.T) {
	found := scan(t, "x", 100, strings.NewReader(strings.Repeat("x\n"+strings.Repeat(strings.Repeat("-", 500)+"\n", 100), 30)))
	assert.True(t, found.More)
	assert.Len(t, found.List, 21)
}

func TestAHugePatternIsRefusedBeforeItTakesMemory(t *testing.T) {
	for repeats, limit := range map[int]string{3000: "the limit is 16384", 2000: "over 20000 characters", 21: "over 20000 characters"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := grep.Compile(strings.Repeat("a{1000}", repeats), false)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, limit)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20))
	}
	assert.Empty(t, scan(t, strings.Repeat("a{1000}", 20), 0, strings.NewReader("aaa")).List, "the largest that is allowed")
}

// countdown is a context that ends once it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAStopEndsTheSearchWithinALine(t *testing.T) {
	pattern, err := grep.Compile("a.{0,1000}password.{0,1000}z", false)
	require.NoError(t, err)
	line := fmt.Sprintf("%[1]spassword%[1]sz", strings.Repeat("a", 3<<19))
	found := grep.Matches{Limit: 1}
	err = grep.NewScanner(pattern, 0).Scan(&countdown{t.Context(), 100}, strings.NewReader(line), "f", &found)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, found.List)
}
