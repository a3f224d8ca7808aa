package prompt

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

const eraseLine = "\r\x1b[K"

// screen knows what of a question is showing. A terminal that fails a write is
// gone, which the next read reports, so these ignore errors.
type screen struct {
	out *os.File
	// choices is the line that awaits an answer, if any does.
	choices string
	// above is the question, for as long as it stands right above that line.
	above string
}

func (s *screen) ask(question, choices string) {
	s.above, s.choices = question, choices
	_, _ = s.out.WriteString(question + choices)
}

func (s *screen) askAgain() { s.ask("", s.choices) }

func (s *screen) conclude(note string) {
	s.above, s.choices = "", ""
	_, _ = s.out.WriteString(note)
}

// withdraw erases the question, or only its last line if other output came between.
func (s *screen) withdraw(note string) {
	erase := eraseLine
	if width, _, err := term.GetSize(int(s.out.Fd())); err == nil && width > 0 && s.above != "" {
		rows := (len(s.choices) - 1) / width
		for line := range strings.Lines(s.above) {
			rows += 1 + (utf8.RuneCountInString(line)-2)/width
		}
		erase = fmt.Sprintf("\r\x1b[%dA\x1b[J", rows)
	}
	s.conclude(erase + note + "\n")
}

func (s *screen) interject(lines []byte) (int, error) {
	if s.choices != "" {
		_, _ = s.out.WriteString(eraseLine)
		defer s.askAgain()
	}
	return s.out.Write(lines)
}
