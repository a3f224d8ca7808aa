package cli

import (
	"context"
	"io"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

const (
	// keptInResult is the length up to which a result holds a stream whole.
	keptInResult = 1 << 20
	// awaitResultFor is how long after a gap in live output the result is waited for, which may fill it.
	awaitResultFor = 2 * time.Second
)

// outputPrinter writes each byte of a call's two streams at most once and in order, whether it comes live or in the result.
type outputPrinter struct {
	writers map[api.Stream]io.Writer
	// passed counts the bytes of each stream that were written or left out, and omitted those left out of both.
	passed  map[api.Stream]int64
	omitted int64
	err     error
}

func newOutputPrinter(stdout, stderr io.Writer) *outputPrinter {
	return &outputPrinter{writers: map[api.Stream]io.Writer{api.Stdout: stdout, api.Stderr: stderr}, passed: map[api.Stream]int64{}}
}

// follow prints a call's live output until it is done, or ctx ends. It calls before ahead of each write.
func (p *outputPrinter) follow(ctx context.Context, backend *client.Backend, id string, before func()) {
	hadGap := false
	for part, err := range backend.FollowOutput(ctx, id, 0) {
		if err != nil {
			return // the result has the output too
		}
		if part.Skipped > 0 && !hadGap {
			if call, _ := backend.Call(ctx, id, awaitResultFor); call.Settlement != nil && call.Settlement.Outcome != onceward.OutcomeUnknown {
				return
			}
			hadGap = true
		}
		for _, chunk := range part.Chunks {
			// A stream with a gap stays behind for as long as the result could have all of it.
			if chunk.Offset <= p.passed[chunk.Stream] || chunk.Offset > keptInResult {
				before()
				p.print(chunk)
			}
		}
	}
}

// print writes what is new of a chunk, after a note if bytes before it are missing.
func (p *outputPrinter) print(chunk api.OutputChunk) {
	data, passed, w := chunk.Bytes(), p.passed[chunk.Stream], p.writers[chunk.Stream]
	end := chunk.Offset + int64(len(data))
	if end <= passed || p.err != nil {
		return
	}
	if gap := chunk.Offset - passed; gap > 0 {
		data, p.omitted = append([]byte(api.GapNote(gap)), data...), p.omitted+gap
	} else {
		data = data[-gap:]
	}
	p.passed[chunk.Stream] = end
	_, p.err = w.Write(data)
}

// finish prints the rest from the result, and reports whether all that the command wrote has been printed.
func (p *outputPrinter) finish(result api.TerminalResult) (isWhole bool) {
	for _, chunk := range result.Chunks() {
		p.print(chunk)
	}
	return !result.Truncated || p.omitted == 0 && p.passed[api.Stdout] == result.StdoutBytes && p.passed[api.Stderr] == result.StderrBytes
}
