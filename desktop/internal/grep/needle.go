package grep

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// commonBytes are the bytes that fill most source code and prose, commonest first.
	commonBytes = " \te0trnaios,lcd/up.f)(mgx\"h1b=_v:y2"
	// caseBit is the bit in which the two cases of an ASCII letter differ.
	caseBit = 0x20
	// eachByte, times a byte, is that byte eight times over.
	eachByte = 0x0101010101010101
	// stride is how many offsets are ruled out at a time.
	stride = 32
)

// needle finds a literal by its two rarest bytes, which it looks for at eight offsets at a time.
// bytes.Index cannot ignore case, and slows down when the first byte is a common one.
type needle struct {
	text []byte
	fold bool
	// first and second are the offsets in text of the two bytes.
	first, second int
}

func newNeedle(l literal) needle {
	offsets := make([]int, len(l.text))
	for i := range offsets {
		offsets[i] = i
	}
	rarity := func(offset int) int {
		b := l.text[offset]
		if l.fold {
			b |= caseBit
		}
		return strings.IndexByte(commonBytes, b) & 0xff // -1, for a byte that is not listed, becomes the greatest
	}
	slices.SortStableFunc(offsets, func(a, b int) int { return rarity(b) - rarity(a) })
	return needle{text: []byte(l.text), fold: l.fold, first: offsets[0], second: offsets[min(1, len(offsets)-1)]}
}

// index returns the offset of the first occurrence of n in data, or -1.
func (n *needle) index(data []byte) int {
	if !n.fold && n.text[0] >= utf8.RuneSelf { // most files have no such byte, and bytes.Index is quickest to see that
		return bytes.Index(data, n.text)
	}
	var ignored uint64
	if n.fold {
		ignored = caseBit * eachByte
	}
	first, second := uint64(n.text[n.first])*eachByte|ignored, uint64(n.text[n.second])*eachByte|ignored
	starts := len(data) - len(n.text) + 1
	for at := 0; at < starts; {
		at += skipWords(data[at+n.first:starts+n.first], data[at+n.second:], first, second, ignored)
		for end := min(at+stride, starts); at < end; at++ {
			if here := data[at : at+len(n.text)]; here[n.first]|byte(ignored) == byte(first) && n.equal(here) {
				return at
			}
		}
	}
	return -1
}

func (n *needle) equal(here []byte) bool {
	if n.fold {
		return bytes.EqualFold(here, n.text)
	}
	return bytes.Equal(here, n.text)
}

// skipWords returns the offset of the first stride in which a has a byte of
// wantA just where b has one of wantB, or else of the last few bytes of a.
//
// Inlined, its loop would run out of registers.
//
//go:noinline
func skipWords(a, b []byte, wantA, wantB, ignored uint64) (at int) {
	b = b[:len(a)]
	hits := func(a, b []byte) uint64 {
		x := (binary.LittleEndian.Uint64(a) | ignored) ^ wantA
		x |= (binary.LittleEndian.Uint64(b) | ignored) ^ wantB
		return (x - eachByte) &^ x // has the top bit of some byte set exactly if a byte of x is zero
	}
	for ; at <= len(a)-stride; at += stride {
		a, b := (*[stride]byte)(a[at:]), (*[stride]byte)(b[at:])
		if (hits(a[:], b[:])|hits(a[8:], b[8:])|hits(a[16:], b[16:])|hits(a[24:], b[24:]))&(0x80*eachByte) != 0 {
			break
		}
	}
	return at
}
