package grep

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxLiterals bounds the alternatives that are searched for, since each takes a pass over the file.
const maxLiterals = 64

// literal is text to find. With fold, its ASCII letters may be in either case.
type literal struct {
	text string
	fold bool
}

// needlesOf returns needles of which every match of re contains one, or none if there is no such set.
func needlesOf(re *syntax.Regexp) (needles []needle) {
	literals := required(re)
	for _, l := range literals {
		for _, r := range l.text {
			// Two ASCII letters have a third case: (?i)k matches the Kelvin sign, and (?i)s the long s.
			for _, other := range cases(r) {
				if l.fold && other != string(r) && len(other) > 1 && !slices.Contains(literals, literal{text: other}) {
					literals = append(literals, literal{text: other})
				}
			}
		}
	}
	for _, l := range literals {
		needles = append(needles, newNeedle(l))
	}
	return needles
}

func required(re *syntax.Regexp) (literals []literal) {
	switch re.Op {
	case syntax.OpLiteral:
		return requiredByLiteral(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			literals = better(literals, required(sub))
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			more := required(sub)
			if literals = append(literals, more...); more == nil || len(literals) > maxLiterals {
				return nil
			}
		}
	}
	return literals
}

// requiredByLiteral splits runes at each character whose bytes are not known, and returns the best piece.
func requiredByLiteral(runes []rune, fold bool) (best []literal) {
	start := 0
	endPiece := func(end int) {
		if start < end {
			best = better(best, []literal{{string(runes[start:end]), fold}})
		}
		start = end + 1
	}
	for i, r := range runes {
		switch {
		case r == utf8.RuneError: // which also matches any stray byte
			endPiece(i)
		case fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r:
			endPiece(i)
			var spellings []literal
			for _, text := range cases(r) {
				spellings = append(spellings, literal{text: text})
			}
			best = better(best, spellings)
		}
	}
	endPiece(len(runes))
	return best
}

// cases returns r in each of its letter cases.
func cases(r rune) []string {
	all := []string{string(r)}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		all = append(all, string(other))
	}
	return all
}

// better returns the set that is likely to be on fewer lines: the one whose
// shortest literal is longer, or else the smaller one.
func better(a, b []literal) []literal {
	score := func(set []literal) int {
		if len(set) == 0 {
			return 0
		}
		shortest := slices.MinFunc(set, func(x, y literal) int { return len(x.text) - len(y.text) })
		return len(shortest.text)*(maxLiterals+1) - len(set)
	}
	if score(b) > score(a) {
		return b
	}
	return a
}
