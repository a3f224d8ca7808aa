package queries

import (
	"cmp"
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/quota"
)

const (
	// answerBytes is the output after which an answer takes no further piece.
	answerBytes = 256 << 10
	// A reader looks at the store this often, in case a hint from another node was lost, or none can arrive.
	hintedPoll, unhintedPoll = time.Second, 50 * time.Millisecond
)

// OutputRange selects part of a call's output. The zero value starts at its beginning.
type OutputRange struct {
	// From is a position: 0, or the Next of an earlier answer.
	From int64
	// Last, unless zero, skips all but about that many of the newest bytes.
	Last int64
}

// Output returns what a call has printed. If that is nothing and the call is open, it waits as long as wait.For for either to change.
func (c *Calls) Output(ctx context.Context, who access.Caller, id string, part OutputRange, wait Wait) (api.Output, error) {
	if err := cmp.Or(who.May(access.Read), wait.Check()); err != nil {
		return api.Output{}, err
	}
	if part.From < 0 || part.Last < 0 {
		return api.Output{}, onceward.Refuse(onceward.CodeInvalid, "from and last must be 0 or more")
	}
	// The call is read first: if it is settled, the pieces that came with its report are there too.
	call, turnID, err := c.LoadCall(ctx, who, id)
	if err == nil && wait.For > 0 && call.IsOpen() {
		if err = c.blockForOutput(ctx, who, id, part.From, wait); err == nil {
			call, turnID, err = c.LoadCall(ctx, who, id)
		}
	}
	if err := cmp.Or(c.Auth.Recheck(who), err); err != nil { // a wait can outlast its credential
		return api.Output{}, err
	}
	return c.readOutput(ctx, turnID, call, part, wait.Quota)
}

// OutputOf returns the store of a call's live output.
func (c *Calls) OutputOf(turnID string, call *turn.Call) content.Output {
	return c.Vault.OutputOf(content.OfCall(turnID, call.Turn, call.Key), call.SubmittedAt)
}

func (c *Calls) blockForOutput(ctx context.Context, who access.Caller, id string, from int64, wait Wait) error {
	wanted := func(state onceward.State) bool { return state == onceward.Running || state == onceward.Settled }
	return c.blockUntil(ctx, who, []string{id}, wanted, wait, func() (over bool, lookAgain time.Duration, err error) {
		call, turnID, err := c.LoadCall(ctx, who, id)
		if err != nil || call.State != onceward.Running {
			return err == nil && !call.IsOpen(), 0, err
		}
		ends, err := c.OutputOf(turnID, call).Ends(ctx, from)
		return len(ends) > 0, c.outputPoll(), err
	})
}

// outputPoll is zero on a node that has its store to itself, and so sees every piece arrive.
func (c *Calls) outputPoll() time.Duration {
	switch {
	case c.Hints == nil:
		return 0
	case c.Hints.IsListening():
		return hintedPoll
	default:
		return unhintedPoll
	}
}

func (c *Calls) readOutput(ctx context.Context, turnID string, call *turn.Call, part OutputRange, share *quota.Share) (api.Output, error) {
	stored := c.OutputOf(turnID, call)
	// One byte early, to find the piece that ends at From: with it, the output is not in the result.
	ends, err := stored.Ends(ctx, max(part.From-1, 0))
	if err != nil {
		return api.Output{}, err
	}
	if len(ends) == 0 {
		return c.outputInResult(ctx, turnID, call, part, share)
	}
	last := ends[len(ends)-1]
	answer := newOutputAnswer(part, last)
	if err := share.ReserveToBuild(ctx, int(min(last-answer.Next, answerBytes+onceward.MaxPieceBytes))); err != nil {
		return api.Output{}, err
	}
	for _, end := range ends {
		if end <= answer.Next || answer.size >= max(answerBytes, min(part.Last, onceward.MaxPieceBytes)) {
			continue
		}
		piece, err := stored.Open(ctx, end)
		if errors.Is(err, content.ErrErased) { // since it was listed
			answer.skipTo(end)
			continue
		} else if err != nil {
			return api.Output{}, err
		}
		position := piece.Start()
		for _, chunk := range piece.Chunks() {
			position = answer.add(position, chunk)
		}
	}
	answer.Done = !call.IsOpen() && answer.Next >= last
	return answer.Output, nil
}

// outputInResult reads the output of a command that sent none, as a quick one does not, from its result.
func (c *Calls) outputInResult(ctx context.Context, turnID string, call *turn.Call, part OutputRange, share *quota.Share) (api.Output, error) {
	nothing, report := api.Output{Next: part.From, Done: !call.IsOpen()}, call.LastReport()
	if report == nil || call.Tool != onceward.TerminalTool {
		return nothing, nil
	}
	if err := share.ReserveToBuild(ctx, resultSize(call)); err != nil {
		return api.Output{}, err
	}
	result, _, err := c.resultOf(ctx, turnID, call, report)
	var terminal api.TerminalResult
	if err != nil || api.Unmarshal(result.Data, &terminal) != nil {
		return nothing, err
	}
	chunks, length := terminal.Chunks(), map[api.Stream]int64{}
	for _, chunk := range chunks {
		length[chunk.Stream] = chunk.Offset + int64(len(chunk.Bytes()))
	}
	answer := newOutputAnswer(part, length[api.Stdout]+length[api.Stderr])
	start := map[api.Stream]int64{api.Stderr: length[api.Stdout]}
	for _, chunk := range chunks {
		answer.add(start[chunk.Stream]+chunk.Offset, chunk)
	}
	answer.Done = true
	return answer.Output, nil
}

// outputAnswer is an answer that is being put together.
type outputAnswer struct {
	api.Output
	size int64
	// mayBeMidCharacter is set while Next is a position that the reader did not give.
	mayBeMidCharacter bool
}

func newOutputAnswer(part OutputRange, last int64) *outputAnswer {
	a := &outputAnswer{Output: api.Output{Next: part.From}}
	if part.Last > 0 {
		a.skipTo(last - part.Last)
		a.mayBeMidCharacter = a.Skipped > 0
	}
	return a
}

func (a *outputAnswer) skipTo(position int64) {
	if position > a.Next {
		a.Skipped, a.Next = a.Skipped+position-a.Next, position
	}
}

// add takes what lies after Next of a chunk at a position, and returns the position after the chunk.
func (a *outputAnswer) add(position int64, chunk api.OutputChunk) (end int64) {
	data := chunk.Bytes()
	if end = position + int64(len(data)); end <= a.Next {
		return end
	}
	a.skipTo(position)
	for i := 1; a.mayBeMidCharacter && i < utf8.UTFMax && a.Next+1 < end && !utf8.RuneStart(data[a.Next-position]); i++ {
		a.skipTo(a.Next + 1)
	}
	if known := a.Next - position; known > 0 {
		chunk = api.OutputChunk{Printed: api.PrintedOf(chunk.Stream, data[known:]), Offset: chunk.Offset + known}
	}
	a.Chunks, a.size, a.Next, a.mayBeMidCharacter = append(a.Chunks, chunk), a.size+end-a.Next, end, false
	return end
}
