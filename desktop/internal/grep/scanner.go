package grep

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/textfile"
)

const (
	blockSize = 128 << 10
	maxLine   = 4 << 20
	// maxShown is how many bytes of a line are given, but for the rest of a character at each end.
	maxShown = 500
)

// ErrBinary is the error for a file that is not text.
var ErrBinary = errors.New("it is not a text file")

var errLongLine = errors.New("it has a line of over 4 MiB")

// Scanner searches one file after another with the same buffers.
type Scanner struct {
	pattern      *Pattern
	context      int
	buffer, head []byte
	// next holds, for each needle, where in the present block it was last found.
	next []int
}

// NewScanner returns a Scanner that gives context lines on each side of a match.
func NewScanner(pattern *Pattern, context int) *Scanner {
	return &Scanner{pattern: pattern, context: context, buffer: make([]byte, blockSize), next: make([]int, len(pattern.needles))}
}

// Scan adds the matching lines of file to found, under the name path, until found is full.
func (s *Scanner) Scan(ctx context.Context, file io.Reader, path string, found *Matches) error {
	scan := fileScan{Scanner: s, path: path, found: found, line: 1}
	var head textfile.Head
	blocks := bufio.NewScanner(file)
	blocks.Buffer(s.buffer, maxLine)
	blocks.Split(func(data []byte, atEOF bool) (int, []byte, error) { // into runs of whole lines
		if head.Encoding == "" {
			if len(data) < textfile.HeadSize && !atEOF {
				return 0, nil, nil
			}
			s.head = append(s.head[:0], data[:min(len(data), textfile.HeadSize)]...)
			head = textfile.Detect(s.head)
		}
		if head.Binary {
			return 0, nil, ErrBinary
		}
		end := len(data)
		if !atEOF {
			end = head.WholeLines(data)
		}
		if end == 0 {
			return 0, nil, nil
		}
		return end, data[:end], nil
	})
	for first := true; !found.More && ctx.Err() == nil && blocks.Scan(); first = false {
		text := head.EncodingOf(blocks.Bytes()).Decode(blocks.Bytes())
		if first {
			text = bytes.TrimPrefix(text, []byte("\uFEFF"))
		}
		scan.block(ctx, text)
	}
	if errors.Is(blocks.Err(), bufio.ErrTooLong) {
		return errLongLine
	}
	return errors.Join(blocks.Err(), ctx.Err())
}

// candidate returns an offset, from at on, in the first line that may match, or len(block).
func (s *Scanner) candidate(block []byte, at int) int {
	if len(s.next) == 0 {
		return at
	}
	first := len(block)
	for i := range s.next {
		if s.next[i] < at {
			s.next[i] = len(block)
			if found := s.pattern.needles[i].index(block[at:]); found >= 0 {
				s.next[i] = at + found
			}
		}
		first = min(first, s.next[i])
	}
	return first
}

// fileScan is how far the scan of one file has come.
type fileScan struct {
	*Scanner
	path  string
	found *Matches
	// line is the number of the first line that has been neither matched nor passed.
	line int
	// before is the context for the next match, and owed how many lines the last one still lacks.
	before []string
	owed   int
}

func (f *fileScan) block(ctx context.Context, block []byte) {
	for i := range f.next {
		f.next[i] = -1
	}
	done := 0
	for at := 0; ctx.Err() == nil; {
		candidate := f.candidate(block, at)
		if candidate == len(block) {
			break
		}
		start := at + bytes.LastIndexByte(block[at:candidate], '\n') + 1
		line, rest := cutLine(block[start:])
		at = len(block) - len(rest)
		if bounds := f.pattern.find(ctx, line); bounds != nil {
			if f.pass(block[done:start]); !f.add(line, bounds[0], bounds[1]) {
				return
			}
			done = at
		}
	}
	f.pass(block[done:])
}

// add records a line that matches from start to end, with the match in the middle if the line must be cut.
func (f *fileScan) add(line []byte, start, end int) bool {
	from := max(0, min(start-max(0, maxShown-(end-start))/2, len(line)-maxShown))
	match := api.LineMatch{
		Path: f.path, Line: f.line, Before: f.before,
		Text: textfile.Excerpt(line, from, from+maxShown), Cut: len(line) > maxShown,
	}
	f.line, f.before, f.owed = f.line+1, nil, f.context
	return f.found.Add(match)
}

// pass counts lines that do not match, and keeps those that are context.
func (f *fileScan) pass(lines []byte) {
	f.line += bytes.Count(lines, []byte("\n"))
	var line []byte
	for ; f.owed > 0 && len(lines) > 0; f.owed-- {
		line, lines = cutLine(lines)
		f.found.addAfter(textfile.Excerpt(line, 0, maxShown))
	}
	start := len(lines)
	for kept := 0; kept < f.context && start > 0; kept++ {
		start = bytes.LastIndexByte(lines[:start-1], '\n') + 1
	}
	for lines = lines[start:]; len(lines) > 0; {
		line, lines = cutLine(lines)
		f.before = append(f.before, textfile.Excerpt(line, 0, maxShown))
	}
	f.before = f.before[max(0, len(f.before)-f.context):]
}

// cutLine returns the first line of text, without its LF or CRLF, and what follows.
func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, []byte("\n"))
	return bytes.TrimSuffix(line, []byte("\r")), rest
}
