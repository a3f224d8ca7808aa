package desktop

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/internal/output"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/wake"
)

const (
	// outputPause comes before a call's first piece, so that a quick call sends none, and between any two.
	outputPause = 25 * time.Millisecond
	// pieceBytes fits one frame of the connection even in base64, so a renewal never waits long behind a piece.
	pieceBytes = 40 << 10
	// All calls together send this many pieces, each of which costs the server a write.
	piecesPerSecond, pieceBurst = 100, 20
	sendPieceWithin             = 10 * time.Second
)

func newOutputPace() *rate.Limiter { return rate.NewLimiter(piecesPerSecond, pieceBurst) }

// liveOutput sends what one call prints, beside the call and never in its way.
// If the server is slower than the tool, the oldest of what is unsent is dropped.
type liveOutput struct {
	executor *Executor
	entry    journal.Entry
	// more holds a signal when there is something to send, or the call has ended.
	more chan struct{}

	mu     sync.Mutex
	unsent output.Piece
	// unfinished is, for each stream, the start of a character whose rest has yet to be written.
	unfinished                  map[api.Stream][]byte
	sending, attempted, isEnded bool
}

func (e *Executor) newLiveOutput(entry journal.Entry) *liveOutput {
	return &liveOutput{executor: e, entry: entry, more: make(chan struct{}, 1), unfinished: map[api.Stream][]byte{}}
}

// streamWriter is one stream of a liveOutput.
type streamWriter struct {
	live   *liveOutput
	stream api.Stream
}

func (w streamWriter) Write(data []byte) (int, error) {
	l := w.live
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isEnded || len(data) == 0 {
		return len(data), nil
	}
	all := data
	if held := l.unfinished[w.stream]; len(held) > 0 {
		all = slices.Concat(held, data)
	}
	whole := wholeCharacters(all)
	l.unsent.Append(w.stream, all[:whole])
	l.unfinished[w.stream] = bytes.Clone(all[whole:])
	if wake.Up(l.more); !l.sending {
		l.sending = true
		l.executor.tasks.Go(l.send)
	}
	return len(data), nil
}

// wholeCharacters returns the length of data without a last character that is incomplete.
func wholeCharacters(data []byte) int {
	for at := len(data) - 1; at >= max(0, len(data)-utf8.UTFMax); at-- {
		if utf8.RuneStart(data[at]) && !utf8.FullRune(data[at:]) {
			return at
		}
	}
	return len(data)
}

// send runs until the call has ended, or the server has refused a piece.
func (l *liveOutput) send() {
	e, pauses := l.executor, newPauses()
	for pause := outputPause; sleep.For(e.working, pause) && l.awaitMore(); {
		if e.outputPace.Wait(e.working) != nil {
			return
		}
		piece, end, isEnded := l.next()
		if isEnded {
			return
		}
		_, err := attempt(e.working, e, func(ctx context.Context) (struct{}, error) {
			ctx, cancel := context.WithTimeout(ctx, sendPieceWithin)
			defer cancel()
			return struct{}{}, e.device.SendOutput(ctx, l.entry.ID, api.SendOutput{ExecutionToken: l.entry.Token.String(), OutputPiece: piece})
		})
		switch {
		case refused(err):
			return
		case err != nil:
			pause = e.pause(pauses, err)
		default:
			pause = outputPause
			pauses.Reset()
			l.mu.Lock()
			l.unsent.DropBefore(end)
			l.mu.Unlock()
		}
	}
}

// awaitMore returns true once there is something to send, or false once the call has ended.
func (l *liveOutput) awaitMore() bool {
	for {
		l.mu.Lock()
		size, isEnded := l.unsent.Size(), l.isEnded
		l.mu.Unlock()
		if size > 0 || isEnded {
			return !isEnded
		}
		<-l.more
	}
}

func (l *liveOutput) next() (piece api.OutputPiece, end int64, isEnded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attempted = true
	piece, end = l.unsent.Head(pieceBytes)
	return piece, end, l.isEnded
}

// end returns what the server may still lack, to go with the report, or nil. If the
// result holds the output and none was sent, the server reads it from there.
func (l *liveOutput) end(isInResult bool) *api.OutputPiece {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, stream := range []api.Stream{api.Stdout, api.Stderr} {
		l.unsent.Append(stream, l.unfinished[stream])
	}
	last := l.unsent
	l.unsent, l.isEnded = output.Piece{}, true
	if wake.Up(l.more); last.Size() == 0 || isInResult && !l.attempted {
		return nil
	}
	piece, _ := last.Head(onceward.MaxPieceBytes)
	return &piece
}

// withOutput returns entry with the last of the output in its report. The journal keeps the report without it.
func withOutput(entry journal.Entry, last *api.OutputPiece) journal.Entry {
	report := *entry.Report
	report.Output, entry.Report = last, &report
	return entry
}
