package render

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// maxIndent bounds the spaces that one move of the cursor adds.
const maxIndent = 16

// Screen returns what a program's output leaves on a terminal: no escape sequences, and of a redrawn line only its last frame.
func Screen(output string) string {
	s := screen{lines: [][]byte{nil}}
	s.play(output)
	return strings.ToValidUTF8(string(bytes.Join(s.lines, []byte("\n"))), "")
}

func (s *screen) play(output string) {
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	for line := range strings.Lines(strings.ToValidUTF8(output, "\uFFFD")) {
		// A sequence that never ends then costs only the rest of its line.
		rest, ended := strings.CutSuffix(line, "\n")
		for rest != "" {
			rest = rest[s.take(rest, parser):]
		}
		if ended {
			s.newLine()
		}
	}
}

// screen is a terminal of unlimited size. Writing drops the rest of the line, so a short frame shows nothing of a longer one before it.
type screen struct {
	lines [][]byte
	// row and column are the cursor. The column counts bytes.
	row, column int
	// styles, unless nil, has the style of each byte of each line, and style is that of what is written next.
	styles map[int][]Style
	style  Style
}

// take acts on the text, control character or escape sequence at the start of output, and returns its length.
func (s *screen) take(output string, parser *ansi.Parser) int {
	switch control := strings.IndexFunc(output, func(c rune) bool { return c < ' ' && c != '\t' || c == ansi.DEL }); {
	case control < 0:
		return s.write(output)
	case control > 0:
		return s.write(output[:control])
	case output[0] == '\r':
		s.column = 0
	case output[0] == '\b':
		s.left(1)
	case output[0] == ansi.ESC:
		sequence, _, length, _ := ansi.DecodeSequence(output, ansi.NormalState, parser)
		if ansi.HasCsiPrefix(sequence) {
			argument, _ := parser.Param(0, 0)
			if command := ansi.Cmd(parser.Command()); command == 'm' {
				s.style = s.style.after(parser.Params())
			} else {
				s.control(command, argument)
			}
		}
		return max(length, 1)
	}
	return 1
}

func (s *screen) control(command ansi.Cmd, argument int) {
	count := max(argument, 1)
	switch command {
	case 'A', 'F': // up
		s.row, s.column = max(s.row-count, 0), 0
	case 'B', 'E': // down
		s.row, s.column = s.row+min(count, len(s.lines)-1-s.row), 0
	case 'C':
		s.right(count)
	case 'D':
		s.left(count)
	case 'G': // to a column
		s.column = 0
		s.right(count - 1)
	case 'H', 'f': // to a place on a screen whose size is not known
		if s.row = len(s.lines) - 1; len(s.lines[s.row]) > 0 {
			s.newLine()
		}
		s.column = 0
	case 'K': // erase the line
		if argument != 0 {
			s.column = 0
		}
		s.write("")
	case 'J': // erase the screen
		if argument != 0 {
			s.row, s.column = 0, 0
		}
		s.write("")
		s.lines = s.lines[:s.row+1]
	}
}

func (s *screen) write(text string) int {
	s.lines[s.row] = append(s.lines[s.row][:s.column], text...)
	if s.styles != nil {
		s.styles[s.row] = append(s.styles[s.row][:s.column], slices.Repeat([]Style{s.style}, len(text))...)
	}
	s.column += len(text)
	return len(text)
}

func (s *screen) newLine() {
	if s.row, s.column = s.row+1, 0; s.row == len(s.lines) {
		s.lines = append(s.lines, nil)
	}
}

func (s *screen) left(count int) {
	for ; count > 0 && s.column > 0; count-- {
		_, size := utf8.DecodeLastRune(s.lines[s.row][:s.column])
		s.column -= size
	}
}

func (s *screen) right(count int) {
	// The bound keeps the work linear in the output, however far it asks to move.
	const maxColumns = 500
	for count = min(count, maxColumns); count > 0 && s.column < len(s.lines[s.row]); count-- {
		_, size := utf8.DecodeRune(s.lines[s.row][s.column:])
		s.column += size
	}
	if count > 0 {
		s.write(strings.Repeat(" ", min(count, maxIndent)))
	}
}
