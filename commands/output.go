package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/output"
	"github.com/onceward/onceward/internal/store"
)

import lru "github.com/hashicorp/golang-lru/v2"

const (
	// pruneEvery is how much a node stores for a call between two prunings. A small piece counts as leastWeight.
	pruneEvery  = 512 << 10
	leastWeight = onceward.KeptOutputBytes / onceward.KeptOutputPieces
	// maxPrinting is how many calls' counts a node remembers.
	maxPrinting = 1 << 16
)

// Output is the use case that stores live output. It appends no event.
type Output struct {
	calls *Calls
	// unpruned is how much this node has stored for each call since it last pruned it.
	unpruned *lru.Cache[string, int]
}

// NewOutput returns the use case for the output of calls.
func NewOutput(calls *Calls) *Output {
	unpruned, _ := lru.New[string, int](maxPrinting) // it fails only for a size below 1
	return &Output{calls, unpruned}
}

// Send stores a piece of a running call's output, and wakes its readers. What
// lies before the end of the output that is stored is ignored, so it is safe to repeat.
func (o *Output) Send(ctx context.Context, who access.Caller, id string, request api.SendOutput) error {
	read := o.calls.Read
	call, turnID, err := o.calls.loadForRunner(ctx, who, id)
	if err != nil {
		return err
	}
	if !call.IsRunBy(turn.Runner(who.Device), hashOf(request.ExecutionToken)) {
		return onceward.Refuse(onceward.CodeNotWaiting, "the call is not running under this execution token")
	}
	piece, err := output.Parse(request.OutputPiece)
	if err != nil {
		return err
	}
	stored := read.OutputOf(turnID, call)
	ends, err := stored.Ends(ctx, piece.Start())
	if len(ends) > 0 {
		piece.DropBefore(ends[len(ends)-1])
	}
	if err != nil || piece.Size() == 0 {
		return err
	}
	if err = stored.Put(ctx, &piece); err == nil {
		if read.Waiters.Printed(id); read.Hints != nil {
			read.Hints.Send(id)
		}
		err = o.prune(ctx, id, stored, piece.Size())
	}
	return cmp.Or(o.removeIfErased(context.WithoutCancel(ctx), who, id), err) // even a failed Put may have committed
}

// prune now and then deletes all but the newest of a call's output.
func (o *Output) prune(ctx context.Context, id string, stored content.Output, added int) error {
	weight, _ := o.unpruned.Get(id)
	weight += max(added, leastWeight)
	if o.unpruned.Add(id, weight); weight < pruneEvery {
		return nil
	}
	o.unpruned.Remove(id)
	ends, err := stored.Ends(ctx, 0)
	if err != nil || len(ends) == 0 {
		return err
	}
	old, _ := slices.BinarySearch(ends, ends[len(ends)-1]-onceward.KeptOutputBytes+1)
	return stored.Delete(ctx, ends[:max(old, len(ends)-onceward.KeptOutputPieces)])
}

// removeIfErased covers a piece that was stored behind an erasure. An erasure stops the
// user's calls before it lists their content, so while the call is open, it will find the piece.
func (o *Output) removeIfErased(ctx context.Context, who access.Caller, id string) error {
	if err := o.calls.Read.Auth.CatchUp(ctx); err != nil {
		return err
	}
	call, turnID, err := o.calls.Read.LoadCall(ctx, who, id)
	if err != nil || call.IsOpen() {
		return err
	}
	return o.calls.removeErasedOutput(ctx, turnID, call)
}

// removeErasedOutput deletes the output of a settled call, if an erasure of its user covers the call.
func (c *Calls) removeErasedOutput(ctx context.Context, turnID string, call *turn.Call) error {
	e, err := c.Erasures.Streams.Load(ctx, erasure.Of(call.Turn.User))
	if err != nil || !e.Covers(call.SubmittedAt) {
		return err
	}
	stored := c.Read.OutputOf(turnID, call)
	ends, err := stored.Ends(ctx, 0)
	if err != nil || len(ends) == 0 {
		return err
	}
	if err := stored.Delete(ctx, ends); err != nil {
		return err
	}
	return c.Erasures.scrubber.scrub(ctx, c.Erasures.Payloads)
}

// sealLastOutput returns the output in a call's first report, to be committed with it. A bad piece is no reason to refuse a report.
func (c *Calls) sealLastOutput(turnID string, call *turn.Call, sent *api.OutputPiece) []store.Payload {
	if sent == nil || call.LastReport() != nil {
		return nil
	}
	piece, err := output.Parse(*sent)
	if err != nil || piece.Size() == 0 {
		return nil
	}
	return []store.Payload{c.Read.OutputOf(turnID, call).Seal(&piece)}
}
