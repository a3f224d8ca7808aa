package render

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// pageWeight is the most that a page holds: about 8,000 tokens.
	pageWeight = 30_000
	// maxLineLoss is how many bytes a page may give up so as to end at the end of a line.
	maxLineLoss = 1000
)

// weightOf estimates a byte's cost in quarters of a token. Digits, punctuation and other scripts cost more than English words.
func weightOf(b byte) int {
	if b == ' ' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' {
		return 1
	}
	return 2
}

func weigh(text string) (weight int) {
	for i := range len(text) {
		weight += weightOf(text[i])
	}
	return weight
}

// pages is a text, divided. The first page is its head and its tail, and each later one a part of its middle.
type pages struct {
	head   string
	middle []string
	tail   string
}

func paginate(text string) pages {
	if weigh(text) <= pageWeight {
		return pages{head: text}
	}
	p := pages{head: start(text, pageWeight/2), tail: end(text, pageWeight/2)}
	for rest := text[len(p.head) : len(text)-len(p.tail)]; rest != ""; {
		part := start(rest, pageWeight)
		p.middle, rest = append(p.middle, part), rest[len(part):]
	}
	return p
}

func (p pages) count() int { return 1 + len(p.middle) }

// text returns a page, with a note on what it leaves out. The whole text begins at the line firstLine, or at 1 if that is 0.
func (p pages) text(page, firstLine int, howToRead func(page int) string) string {
	if len(p.middle) == 0 {
		return p.head
	}
	from := max(firstLine, 1) + strings.Count(p.head, "\n")
	if page == 1 {
		middle := strings.Join(p.middle, "")
		return withNote(p.head, "Left out: %d bytes, %s. To read on, %s (of %d).", len(middle), lineRange(from, middle), howToRead(2), p.count()) + "\n" + p.tail
	}
	for _, earlier := range p.middle[:page-2] {
		from += strings.Count(earlier, "\n")
	}
	part := p.middle[page-2]
	if page == p.count() {
		return withNote(part, "Page %d of %d, %s. The rest is the end of page 1.", page, page, lineRange(from, part))
	}
	return withNote(part, "Page %d of %d, %s. To read on, %s.", page, p.count(), lineRange(from, part), howToRead(page+1))
}

func lineRange(from int, text string) string {
	return fmt.Sprintf("lines %d to %d", from, from+strings.Count(strings.TrimSuffix(text, "\n"), "\n"))
}

// withNote adds a line in brackets.
func withNote(text, format string, args ...any) string {
	return endLine(text) + "[" + fmt.Sprintf(format, args...) + "]"
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// start returns the start of valid text, within a weight. It cuts between characters, and between lines if that loses little.
func start(text string, weight int) string {
	cut := 0
	for ; cut < len(text) && weight >= weightOf(text[cut]); cut++ {
		weight -= weightOf(text[cut])
	}
	if cut == len(text) {
		return text
	}
	if line := strings.LastIndexByte(text[:cut], '\n') + 1; line > 0 && cut-line <= maxLineLoss {
		return text[:line]
	}
	for !utf8.RuneStart(text[cut]) {
		cut--
	}
	return text[:cut]
}

// end is start for the other end of the text.
func end(text string, weight int) string {
	cut := len(text)
	for ; cut > 0 && weight >= weightOf(text[cut-1]); cut-- {
		weight -= weightOf(text[cut-1])
	}
	if cut == 0 {
		return text
	}
	if line := strings.IndexByte(text[cut-1:len(text)-1], '\n'); line >= 0 && line <= maxLineLoss {
		return text[cut+line:]
	}
	for cut < len(text) && !utf8.RuneStart(text[cut]) {
		cut++
	}
	return text[cut:]
}

// Tail returns the end of valid text, of about that many tokens at most.
func Tail(text string, tokens int) string { return end(text, 4*tokens) }
