package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/textfile"
	"github.com/onceward/onceward/desktop/tool"
)

const (
	maxEdited = 8 << 20
	// maxDiff bounds the diff of an edit, and maxQuoted the text that an error quotes.
	maxDiff   = 4000
	maxQuoted = 1500
)

var errTooLargeToEdit = errors.New("an edit takes and makes a file of at most 8 MiB")

func checkEdit(args api.EditFileArgs) error {
	if args.Path == "" || len(args.Edits) == 0 {
		return invalid(`give a path, and edits such as [{"old": "a", "new": "b"}]`)
	}
	for i, edit := range args.Edits {
		if edit.Old == "" || edit.New == nil {
			return invalid("edit %d needs an old that is not empty, and a new; %s makes a file", i+1, api.WriteFileTool)
		}
	}
	return nil
}

func (t tools) edit(ctx context.Context, target tool.Target, args api.EditFileArgs) (data api.EditFileData, err error) {
	err = t.change(ctx, target, false, func(old *os.File) ([]byte, error) {
		before, encoding, err := readText(old)
		if err != nil {
			return nil, err
		}
		after := before
		for i, edit := range args.Edits {
			var places int
			if after, places, err = replace(after, edit); err != nil {
				return nil, fmt.Errorf("nothing was changed, because edit %d failed: %w", i+1, err)
			}
			if data.Replacements += places; ctx.Err() != nil {
				return nil, invalid("it was stopped before it wrote")
			}
		}
		content, err := encoding.Encode([]byte(after))
		if err != nil {
			return nil, fmt.Errorf("nothing was changed: the file is in %s, which lacks a character of the new text", encoding)
		}
		data.Diff, data.Truncated = shortDiff(withLF(before), withLF(after))
		return content, nil
	})
	return data, err
}

// readText returns the whole text of file, and the encoding that turns it back into the same bytes.
func readText(file *os.File) (string, textfile.Encoding, error) {
	content, err := io.ReadAll(io.LimitReader(file, maxEdited+1))
	if err != nil {
		return "", "", err
	}
	return textOf(content)
}

// textOf is readText for bytes that have been read.
func textOf(content []byte) (string, textfile.Encoding, error) {
	if len(content) > maxEdited {
		return "", "", errTooLargeToEdit
	}
	head := textfile.Detect(content)
	encoding := head.EncodingOf(content)
	text := encoding.Decode(content)
	if again, err := encoding.Encode(text); head.Binary || err != nil || !bytes.Equal(again, content) {
		return "", "", errors.New("it is not text in an encoding that an edit can keep")
	}
	return string(text), encoding, nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// replace applies one edit. LF and CRLF match each other, and the new text gets the line end of the line that it goes in.
func replace(text string, edit api.FileEdit) (edited string, places int, err error) {
	plain, old, next := withLF(text), withLF(edit.Old), withLF(*edit.New)
	switch first := strings.Index(plain, old); {
	case first < 0:
		return "", 0, noMatch(plain, old)
	case !edit.All && strings.Contains(plain[first+1:], old):
		return "", 0, severalMatches(plain, old)
	}
	var out strings.Builder
	// The last line may have no end of its own, and then takes that of the one before.
	lineEnd, lastLineEnd := -1, strings.LastIndexByte(text, '\n')
	for at := 0; ; places++ {
		kept, rest, found := strings.Cut(plain, old)
		start := advance(text, at, len(kept))
		if out.WriteString(text[at:start]); out.Len() > maxEdited {
			return "", 0, errTooLargeToEdit
		}
		if !found {
			return out.String(), places, nil
		}
		if from := min(start, lastLineEnd); lineEnd < from {
			lineEnd = from + strings.IndexByte(text[from:], '\n')
		}
		if lineEnd > 0 && text[lineEnd-1] == '\r' {
			out.WriteString(strings.ReplaceAll(next, "\n", "\r\n"))
		} else {
			out.WriteString(next)
		}
		at, plain = advance(text, start, len(old)), rest
	}
}

// advance returns the offset n bytes after at in text, counting CRLF as one byte.
func advance(text string, at, n int) int {
	for range n {
		if strings.HasPrefix(text[at:], "\r\n") {
			at++
		}
		at++
	}
	return at
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// noMatch quotes the lines of text that are most like old, blanks aside, since they are what a model most often gets wrong.
func noMatch(text, old string) error {
	const margin = 200 // how much more of a long line is quoted
	withoutBlanks := strings.NewReplacer(" ", "", "\t", "").Replace
	old = withoutBlanks(strings.TrimSpace(old))
	start, shared := nearestPart(withoutBlanks(text), old)
	if shared == 0 || 2*shared < len(old) {
		return errors.New("old is not in the file, and nothing there is like it")
	}
	start = skipNonBlanks(text, 0, start)
	last := skipNonBlanks(text, start, len(old)) - 1
	if text[start] == '\n' { // the end of the line before
		start++
	}
	from := max(strings.LastIndexByte(text[:start], '\n')+1, start-margin)
	rest, _, _ := strings.Cut(text[last:], "\n")
	quoted := textfile.Excerpt([]byte(text[from:last]+rest), 0, min(maxQuoted, last-from+margin))
	if from > 0 && text[from-1] != '\n' {
		quoted = "…" + quoted
	}
	return fmt.Errorf("old is not in the file. The nearest text starts at line %d:\n%s", lineAt(text, from), quoted)
}

// skipNonBlanks returns the offset just past the next n bytes of text that are not blanks.
func skipNonBlanks(text string, at, n int) int {
	for ; n > 0 && at < len(text); at++ {
		if text[at] != ' ' && text[at] != '\t' {
			n--
		}
	}
	return at
}

func severalMatches(text, old string) error {
	const most = 10
	var lines []string
	for at := 0; ; at++ {
		next := strings.Index(text[at:], old)
		if next < 0 {
			break
		}
		if at += next; len(lines) == most {
			lines = append(lines, "and more")
			break
		}
		lines = append(lines, strconv.Itoa(lineAt(text, at)))
	}
	return fmt.Errorf("old is in several places, at lines %s; add the text around the one you mean, or set all", strings.Join(lines, ", "))
}

// shortDiff returns the hunks of a unified diff, and whether they were cut.
func shortDiff(before, after string) (hunks string, cut bool) {
	whole := hunksOf(before, after)
	return textfile.Excerpt(whole, 0, maxDiff), len(whole) > maxDiff
}

func hunksOf(before, after string) []byte {
	whole := diff.Diff("", []byte(before), "", []byte(after))
	return whole[max(0, bytes.Index(whole, []byte("@@"))):]
}
