package api

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Stream is one of the two outputs of a call.
type Stream string

// The streams. A command with a terminal prints everything to Stdout.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// Printed is some bytes of one stream.
type Printed struct {
	Stream Stream `json:"stream"`
	Text   string `json:"text,omitzero"`
	// Base64 is the exact bytes, unless they are those of Text.
	Base64 []byte `json:"base64,omitzero"`
}

// PrintedOf returns data as Text and, if that cannot be exact, as Base64 too.
func PrintedOf(stream Stream, data []byte) Printed {
	if utf8.Valid(data) {
		return Printed{Stream: stream, Text: string(data)}
	}
	return Printed{Stream: stream, Text: strings.ToValidUTF8(string(data), "\uFFFD"), Base64: data}
}

// Bytes returns exactly what was printed.
func (p Printed) Bytes() []byte {
	if p.Base64 != nil {
		return p.Base64
	}
	return []byte(p.Text)
}

// OutputPiece is an unbroken stretch of a call's output, as its runner sends it.
type OutputPiece struct {
	// StdoutOffset and StderrOffset count the bytes of each stream before the piece, sent or not.
	StdoutOffset int64     `json:"stdoutOffset,omitzero"`
	StderrOffset int64     `json:"stderrOffset,omitzero"`
	Chunks       []Printed `json:"chunks"`
}

// SendOutput adds to the output of a running call. It is safe to repeat.
type SendOutput struct {
	ExecutionToken string `json:"executionToken"`
	OutputPiece
}

// DeviceOutput is a device's SendOutput.
type DeviceOutput struct {
	DeviceCall
	SendOutput
}

// Output is part of what a call has printed, in order. Positions in it count the bytes of both streams.
type Output struct {
	Chunks []OutputChunk `json:"chunks"`
	// Next is the position to read from next.
	Next int64 `json:"next"`
	// Skipped counts the bytes before Next that were asked for and are not here: lost, or no longer kept.
	Skipped int64 `json:"skipped,omitzero"`
	// Done says that the call is settled, and that nothing is stored after Next.
	Done bool `json:"done"`
}

// OutputChunk is some bytes of one stream, and where they stand in it.
type OutputChunk struct {
	Printed
	// Offset counts the bytes of this stream before the chunk.
	Offset int64 `json:"offset"`
}

// Text returns the text of both streams, in the order in which it was printed.
func (o Output) Text() string {
	var text strings.Builder
	for _, chunk := range o.Chunks {
		text.WriteString(chunk.Text)
	}
	return text.String()
}

// GapNote returns what stands in a stream for bytes that were left out.
func GapNote(omitted int64) string { return fmt.Sprintf("\n[... %d bytes omitted ...]\n", omitted) }

var gapNote = regexp.MustCompile(`\n\[\.\.\. (\d+) bytes omitted \.\.\.\]\n`)

// Chunks returns what the result holds of Stdout, and then of Stderr. A stream
// that lost its middle gives two chunks, without the note between them.
func (r TerminalResult) Chunks() []OutputChunk {
	return append(
		chunksOf(Printed{Stdout, r.Stdout, r.StdoutBase64}, r.StdoutBytes),
		chunksOf(Printed{Stderr, r.Stderr, r.StderrBase64}, r.StderrBytes)...)
}

func chunksOf(kept Printed, total int64) []OutputChunk {
	data := kept.Bytes()
	if len(data) == 0 {
		return nil
	}
	if int64(len(data)) != total {
		// The command may have printed such a note itself. The real one accounts for the total.
		for _, at := range gapNote.FindAllSubmatchIndex(data, -1) {
			head, tail := data[:at[0]], data[at[1]:]
			if omitted, _ := strconv.ParseInt(string(data[at[2]:at[3]]), 10, 64); omitted > 0 && omitted == total-int64(len(head)+len(tail)) {
				return []OutputChunk{{PrintedOf(kept.Stream, head), 0}, {PrintedOf(kept.Stream, tail), total - int64(len(tail))}}
			}
		}
	}
	return []OutputChunk{{Printed: kept}}
}

// The operations of the terminal tool.
const (
	OperationRun   = "run"
	OperationInput = "input"
)

// TerminalInputArgs are the arguments of the terminal tool when its operation is OperationInput.
type TerminalInputArgs struct {
	Operation string        `json:"operation"`
	Args      TerminalInput `json:"args"`
}

// TerminalInput is text to type into the terminal of a running call.
type TerminalInput struct {
	Call string `json:"call"`
	Text string `json:"text"`
}

// TerminalInputOf returns what a call of the terminal tool would type, if that is its operation.
func TerminalInputOf(args JSON) (input TerminalInput, isInput bool) {
	var decoded TerminalInputArgs
	err := Unmarshal(args, &decoded)
	return decoded.Args, err == nil && decoded.Operation == OperationInput
}
