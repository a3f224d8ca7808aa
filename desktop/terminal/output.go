package terminal

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const (
	// maxKept is the most that a result holds of one stream.
	maxKept = 1 << 20
	gapNote = "\n[... %d bytes omitted ...]\n"
	gapRoom = 64
	// maxExcerpt keeps memory flat whatever a long stream holds. Any one stream fits a report beside it.
	maxExcerpt = 2 * maxKept
	// maxEncoded leaves room in a request for the rest of the report.
	maxEncoded = onceward.MaxBodyBytes - 64<<10
)

// output keeps the start and the end of a stream of any length.
type output struct {
	head, tail []byte
	total      int64
}

// add takes up to half of maxKept at a time.
func (o *output) add(chunk []byte) {
	o.total += int64(len(chunk))
	fits := min(len(chunk), maxKept/2-len(o.head))
	o.head, chunk = append(o.head, chunk[:fits]...), chunk[fits:]
	if len(o.tail)+len(chunk) > maxKept {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-maxKept/2:]...)
	}
	o.tail = append(o.tail, chunk...)
}

// keep returns the whole stream if it is within limit, or else its two ends
// around a note of the gap. It cuts between characters, so text stays text.
func (o *output) keep(limit int) []byte {
	all := slices.Concat(o.head, o.tail)
	if o.total <= int64(limit) {
		return all
	}
	end, start := (limit-gapRoom)/2, len(all)-(limit-gapRoom)/2
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(all[end]) {
			end--
		}
		if !utf8.RuneStart(all[start]) {
			start++
		}
	}
	return slices.Concat(all[:end], fmt.Appendf(nil, gapNote, o.total-int64(end+len(all)-start)), all[start:])
}

// excerpt is keep for as much as fits. Control characters grow sixfold in JSON,
// so of a stream that is cut anyway it keeps no more than encodes to maxExcerpt.
func (o *output) excerpt(limit int) (kept []byte, cut bool) {
	kept = o.keep(limit)
	for o.total > int64(limit) && encodedSize(kept) > maxExcerpt {
		limit /= 2
		kept = o.keep(limit)
	}
	return kept, o.total > int64(limit)
}

func resultOf(exitCode int, stdout, stderr *output) api.TerminalResult {
	out, outCut := stdout.excerpt(maxKept)
	errOut, errCut := stderr.excerpt(maxKept)
	if encodedSize(out)+encodedSize(errOut) > maxEncoded {
		errOut, errCut = stderr.excerpt(len(errOut) / 2)
	}
	result := api.TerminalResult{ExitCode: exitCode, StdoutBytes: stdout.total, StderrBytes: stderr.total, Truncated: outCut || errCut}
	result.Stdout, result.StdoutBase64 = spell(out)
	result.Stderr, result.StderrBase64 = spell(errOut)
	return result
}

func spell(stream []byte) (text string, exact []byte) {
	if utf8.Valid(stream) {
		return string(stream), nil
	}
	return string(bytes.ToValidUTF8(stream, []byte("\uFFFD"))), stream
}

// encodedSize is an upper bound on what a stream adds to the result's JSON.
func encodedSize(stream []byte) (size int) {
	high := 1
	if !utf8.Valid(stream) {
		size, high = base64.StdEncoding.EncodedLen(len(stream)), len("\uFFFD")
	}
	for _, c := range stream {
		switch {
		case c == '\n' || c == '\t' || c == '"' || c == '\\':
			size += len(`\n`)
		case c < ' ':
			size += len(`\u0000`)
		case c >= utf8.RuneSelf:
			size += high
		default:
			size++
		}
	}
	return size
}
