// Package grep finds the lines of a text file that match a regular expression.
//
// Package regexp reads some tens of megabytes a second. So the file is first searched
// for literals that every match must contain, and only the lines that have one are matched.
package grep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
)

const (
	maxPatternBytes = 16 << 10
	// maxPatternSize bounds a pattern with its repeats written out, and so the memory that it takes.
	maxPatternSize = 20_000
	// maxTrimmedBytes is the longest pattern that is trimmed. Trimming ends with printing
	// the pattern again, which can take milliseconds for each character class.
	maxTrimmedBytes = 256
	// maxSteps is the most work, in bytes times pattern size, between two looks at the context.
	maxSteps = 1 << 22
)

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	regexp *regexp.Regexp
	size   int
	// needles has one that is in every matching line, unless it is empty.
	needles []needle
}

// Check returns the error that Compile would, at little cost.
func Check(expr string) error {
	_, err := parse(expr)
	return err
}

func parse(expr string) (*syntax.Regexp, error) {
	if len(expr) > maxPatternBytes {
		return nil, fmt.Errorf("pattern has %d bytes, and the limit is %d", len(expr), maxPatternBytes)
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok && bad.Code != syntax.ErrLarge {
		return nil, fmt.Errorf("pattern is not an RE2 regular expression: %s in %.100q", bad.Code, bad.Expr)
	}
	if err != nil || sizeOf(tree) > maxPatternSize {
		return nil, fmt.Errorf("with its repeats written out, pattern has over %d characters; use + or * in place of large counts", maxPatternSize)
	}
	return tree, nil
}

// Compile compiles an RE2 expression. Its errors are worded for whoever wrote expr.
func Compile(expr string, ignoreCase bool) (*Pattern, error) {
	tree, err := parse(expr)
	if err == nil && ignoreCase {
		expr = "(?i)" + expr
		tree, err = syntax.Parse(expr, syntax.Perl)
	}
	if err != nil {
		return nil, err
	}
	if core := trim(trim(tree, false), true); len(expr) <= maxTrimmedBytes && !core.Equal(tree) {
		tree, expr = core, core.String()
	}
	compiled, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	return &Pattern{regexp: compiled, size: sizeOf(tree), needles: needlesOf(tree)}, nil
}

// sizeOf counts the characters, classes and assertions of re, with its repeats written out.
func sizeOf(re *syntax.Regexp) int {
	size := 0
	for _, sub := range re.Sub {
		size += sizeOf(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		size = len(re.Rune)
	case syntax.OpRepeat:
		size *= max(re.Min, re.Max)
	case syntax.OpCapture, syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		size++
	}
	return max(size, 1)
}

// trim removes from the start or the end of re what cannot decide whether a line matches.
// A line matches `.{0,1000}password\d+` exactly if it matches `password\d`, which is a
// thousand times less work to find out.
func trim(re *syntax.Regexp, atEnd bool) *syntax.Regexp {
	trimmed := *re
	trimmed.Sub = slices.Clone(re.Sub)
	switch op := re.Op; {
	case op == syntax.OpStar, op == syntax.OpQuest, op == syntax.OpRepeat && re.Min == 0:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case op == syntax.OpPlus, op == syntax.OpCapture:
		return trim(re.Sub[0], atEnd)
	case op == syntax.OpRepeat:
		trimmed.Max = re.Min
	case op == syntax.OpAlternate:
		for i, sub := range re.Sub {
			trimmed.Sub[i] = trim(sub, atEnd)
		}
	case op == syntax.OpConcat:
		for len(trimmed.Sub) > 0 {
			edge := 0
			if atEnd {
				edge = len(trimmed.Sub) - 1
			}
			if trimmed.Sub[edge] = trim(trimmed.Sub[edge], atEnd); trimmed.Sub[edge].Op != syntax.OpEmptyMatch {
				return &trimmed
			}
			trimmed.Sub = slices.Delete(trimmed.Sub, edge, edge+1)
		}
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	}
	return &trimmed
}

// find returns the bounds of a match in line, or nil. Once ctx has ended, its answer means nothing.
func (p *Pattern) find(ctx context.Context, line []byte) []int {
	if len(line) <= maxSteps/p.size {
		return p.regexp.FindIndex(line)
	}
	return p.regexp.FindReaderIndex(stoppableReader{ctx, bytes.NewReader(line)})
}

// stoppableReader ends with its context, which is the only way to interrupt package regexp.
type stoppableReader struct {
	ctx  context.Context
	text *bytes.Reader
}

func (r stoppableReader) ReadRune() (rune, int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}
