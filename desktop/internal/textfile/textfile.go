// Package textfile turns the bytes of a file into text and back, in the encoding that it was saved in.
package textfile

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// HeadSize is how much of a file's start Detect looks at.
const HeadSize = 4096

// Encoding is the WHATWG name of a character encoding.
type Encoding string

// The encodings that need no table.
const (
	UTF8    Encoding = "utf-8"
	UTF16LE Encoding = "utf-16le"
	UTF16BE Encoding = "utf-16be"
)

// Head is the start of a file, which says how to read the rest.
type Head struct {
	// Encoding is that of the head itself. It is enough to find line ends and to cut between characters.
	Encoding
	// Binary says that the head holds a NUL character, which text does not.
	Binary bool
	start  []byte
}

// Detect examines a file's first HeadSize bytes. It keeps start, which may be longer.
func Detect(start []byte) Head {
	if len(start) >= HeadSize {
		start = start[:HeadSize]
		start = start[:UTF8.WholeCharacters(start)]
	}
	head := Head{Encoding: UTF8, start: start}
	head.Encoding = head.EncodingOf(start)
	head.Binary = bytes.IndexByte(start, 0) >= 0
	if head.Encoding == UTF16LE || head.Encoding == UTF16BE { // in which most characters have a zero byte
		head.Binary = bytes.IndexByte(head.Decode(start), 0) >= 0
	}
	return head
}

// EncodingOf returns the encoding of some of the file's bytes. It can differ from
// the head's: a Windows-1252 file looks like UTF-8 up to its first accent.
func (h Head) EncodingOf(part []byte) Encoding {
	if h.Encoding != UTF8 || utf8.Valid(part) {
		return h.Encoding
	}
	_, name, _ := charset.DetermineEncoding(h.start, "")
	return Encoding(name)
}

func (e Encoding) codec() encoding.Encoding {
	codec, _ := htmlindex.Get(string(e)) // every Encoding comes from that index
	return codec
}

// Decode returns part as UTF-8, with its byte order mark if it has one. If e is
// UTF8 that is part itself, stray bytes included.
func (e Encoding) Decode(part []byte) []byte {
	if e == UTF8 {
		return part
	}
	text, _ := e.codec().NewDecoder().Bytes(part) // it replaces what it cannot decode
	return text
}

// Encode is the inverse of Decode. It fails on a character that e lacks.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if e == UTF8 {
		return text, nil
	}
	return e.codec().NewEncoder().Bytes(text)
}

// WholeCharacters returns the length of part without a last character that is incomplete.
func (e Encoding) WholeCharacters(part []byte) int {
	if e != UTF8 {
		_, whole, _ := e.codec().NewDecoder().Transform(make([]byte, utf8.UTFMax*len(part)), part, false) // it stops there
		return whole
	}
	for i := len(part) - 1; i >= max(0, len(part)-utf8.UTFMax); i-- {
		if utf8.RuneStart(part[i]) && !utf8.FullRune(part[i:]) {
			return i
		}
	}
	return len(part)
}

// RestOfCharacter returns how many bytes of part finish a character that began
// before it. part lies at offset in its file, just after before.
func (e Encoding) RestOfCharacter(before, part []byte, offset int64) int {
	if e != UTF8 {
		return min(int(offset%int64(len(e.newline()))), len(part))
	}
	begun := before[e.WholeCharacters(before):]
	if len(begun) == 0 {
		return 0
	}
	joined := slices.Concat(begun, part[:min(len(part), utf8.UTFMax)])
	if !utf8.FullRune(joined) {
		return len(part)
	}
	_, size := utf8.DecodeRune(joined)
	return max(0, size-len(begun))
}

func (e Encoding) newline() []byte {
	switch e {
	case UTF16LE:
		return []byte{'\n', 0}
	case UTF16BE:
		return []byte{0, '\n'}
	default:
		return []byte{'\n'}
	}
}

// SkipLines passes up to limit line ends in part, which starts at a character.
// It returns how many it passed, and the offset after the last.
func (e Encoding) SkipLines(part []byte, limit int) (lines, end int) {
	newline := e.newline()
	for at := 0; lines < limit; at++ {
		next := bytes.Index(part[at:], newline)
		if next < 0 {
			break
		}
		if at += next; at%len(newline) == 0 { // otherwise it is halves of two other characters
			lines, end = lines+1, at+len(newline)
		}
	}
	return lines, end
}

// WholeLines returns the length of part up to and with its last line end.
func (e Encoding) WholeLines(part []byte) int {
	newline := e.newline()
	if bytes.IndexByte(part, '\n') < 0 { // the search forwards is many times quicker
		return 0
	}
	for end := len(part); ; {
		at := bytes.LastIndex(part[:end], newline)
		if at < 0 {
			return 0
		}
		if at%len(newline) == 0 {
			return at + len(newline)
		}
		end = at + 1
	}
}

// Excerpt returns text[from:to] as valid UTF-8, widened to whole characters, with … at each end that is cut.
func Excerpt(text []byte, from, to int) string {
	from, to = UTF8.WholeCharacters(text[:max(from, 0)]), min(to, len(text))
	for limit := min(to+utf8.UTFMax-1, len(text)); to < limit && !utf8.RuneStart(text[to]); {
		to++
	}
	excerpt := strings.ToValidUTF8(string(text[from:to]), "\uFFFD")
	if from > 0 {
		excerpt = "…" + excerpt
	}
	if to < len(text) {
		excerpt += "…"
	}
	return excerpt
}
