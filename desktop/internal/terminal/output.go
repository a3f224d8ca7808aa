package terminal

import (
	"slices"
	"unicode/utf8"

	"github.com/onceward/onceward/api"
)

const (
	// maxKept is the most that a result holds of one stream.
	maxKept    = 1 << 20
	maxGapNote = 64
	// readBytes is the most that is read of a stream at a time.
	readBytes = 32 << 10
	// maxControls is how many control characters the text of a stream may hold. Each
	// grows sixfold in JSON, and both streams must fit one report whatever they hold.
	maxControls = maxKept / 8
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

// keep returns the whole stream if it is within maxKept, or else its two ends
// around a note of the gap. It cuts between characters, so text stays text.
func (o *output) keep() []byte {
	all := slices.Concat(o.head, o.tail)
	if o.total <= maxKept {
		return all
	}
	end, start := (maxKept-maxGapNote)/2, len(all)-(maxKept-maxGapNote)/2
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(all[end]) {
			end--
		}
		if !utf8.RuneStart(all[start]) {
			start++
		}
	}
	return slices.Concat(all[:end], []byte(api.GapNote(o.total-int64(end+len(all)-start))), all[start:])
}

func resultOf(exitCode int, stdout, stderr *output) api.TerminalResult {
	result := api.TerminalResult{
		ExitCode: exitCode, StdoutBytes: stdout.total, StderrBytes: stderr.total, Truncated: max(stdout.total, stderr.total) > maxKept,
	}
	result.Stdout, result.StdoutBase64 = spell(stdout.keep())
	result.Stderr, result.StderrBase64 = spell(stderr.keep())
	return result
}

// spell returns a stream as text, and also as bytes if that text is not exact.
func spell(stream []byte) (text string, exact []byte) {
	controls := 0
	for _, c := range stream {
		if isControl(c) {
			controls++
		}
	}
	shown := stream
	if controls > maxControls {
		shown = slices.Clone(stream)
		for i, c := range shown {
			if isControl(c) {
				shown[i] = 0xff // never part of UTF-8
			}
		}
	}
	if utf8.Valid(shown) {
		return string(shown), nil
	}
	return decodeLegacy(shown), stream
}

func isControl(c byte) bool { return c < ' ' && c != '\n' && c != '\r' && c != '\t' }
