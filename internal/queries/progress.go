package queries

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/quota"
	"github.com/onceward/onceward/internal/render"
)

// Seen is what the follower of a call has been told. The zero value is nothing.
type Seen struct {
	State onceward.State
	// Assessment is the id of the content of the device's assessment.
	Assessment string
	// Output is a position in the call's output.
	Output int64
	// ForModel ends the progress with a result for a model, and does so as soon as a background command has started.
	ForModel bool
	// Repeat says that the follower's submit found the call already made.
	Repeat bool
}

const seenFormat = "%q %q %d %t %t"

// ParseSeen reads the cursor of an api.Progress.
func ParseSeen(cursor string) (seen Seen, err error) {
	if cursor == "" {
		return Seen{}, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil {
		_, err = fmt.Sscanf(string(text), seenFormat, &seen.State, &seen.Assessment, &seen.Output, &seen.ForModel, &seen.Repeat)
	}
	if err != nil || seen.Output < 0 {
		return Seen{}, onceward.Refuse(onceward.CodeInvalid, "cursor must be that of an earlier answer")
	}
	return seen, nil
}

func (s Seen) cursor() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, seenFormat, s.State, s.Assessment, s.Output, s.ForModel, s.Repeat))
}

// with returns s as it is once the call's state and assessment have been told.
func (s Seen) with(call *turn.Call) Seen {
	if s.State, s.Assessment = call.State, ""; call.State == onceward.AwaitingApproval && call.Assessed != nil {
		s.Assessment = call.Assessed.Assessment.ID.String()
	}
	return s
}

// Progress returns a call with its new output. If nothing is new, it waits as long as wait.For for a change.
func (c *Calls) Progress(ctx context.Context, who access.Caller, id string, seen Seen, wait Wait) (api.Progress, error) {
	if err := cmp.Or(who.May(access.Read), wait.Check()); err != nil {
		return api.Progress{}, err
	}
	call, turnID, err := c.LoadCall(ctx, who, id)
	if err == nil && wait.For > 0 && call.IsOpen() {
		err = c.blockForProgress(ctx, who, id, seen, wait)
	}
	if err := cmp.Or(c.Auth.Recheck(who), err); err != nil { // a wait can outlast its credential
		return api.Progress{}, err
	}
	c.Slots.awaitHandOff(ctx, []string{id})
	t, err := c.Turns.Load(ctx, turnID)
	if err != nil {
		return api.Progress{}, err
	}
	return c.showProgress(ctx, who, turnID, t, t.Call(call.Key), seen, wait.Quota)
}

func (c *Calls) blockForProgress(ctx context.Context, who access.Caller, id string, seen Seen, wait Wait) error {
	turnID, key := onceward.SplitCallID(id)
	anyState := func(onceward.State) bool { return true }
	return c.blockUntil(ctx, who, []string{id}, anyState, wait, func() (over bool, lookAgain time.Duration, err error) {
		t, err := c.Turns.Load(ctx, turnID)
		if err != nil {
			return false, 0, err
		}
		call := t.Call(key)
		if changed := seen.with(call) != seen; changed || call.State != onceward.Running {
			return changed || !call.IsOpen(), 0, nil
		}
		if seen.ForModel && call.Background {
			rest, lookAgain, err := c.unstarted(ctx, turnID, t, []string{key})
			return len(rest) == 0, lookAgain, err
		}
		ends, err := c.OutputOf(turnID, call).Ends(ctx, seen.Output)
		return len(ends) > 0, c.outputPoll(), err
	})
}

func (c *Calls) showProgress(ctx context.Context, who access.Caller, turnID string, t turn.Turn, call *turn.Call, seen Seen, share *quota.Share) (api.Progress, error) {
	if err := share.ReserveToBuild(ctx, resultSize(call)); err != nil {
		return api.Progress{}, err
	}
	rest, _, badStart := c.unstarted(ctx, turnID, t, []string{call.Key})
	output, badOutput := c.readOutput(ctx, turnID, call, OutputRange{From: seen.Output}, nil)
	// The result is sent once, after the last of the output.
	shown, badCall := c.showCall(ctx, turnID, call, !call.IsOpen() && !output.Done)
	if err := cmp.Or(badStart, badOutput, badCall, c.Questions.AddTo(ctx, who, &shown)); err != nil {
		return api.Progress{}, err
	}
	shown.Repeat = seen.Repeat
	progress := api.Progress{Call: &shown, Chunks: output.Chunks, Skipped: output.Skipped}
	switch started := len(rest) == 0; {
	case seen.ForModel && (output.Done || started):
		rendering, err := c.Render(ctx, who, shown, render.Options{HasTools: true, KeyIsFixed: true}, nil)
		progress.Result = &rendering.Content
		return progress, err
	case !output.Done:
		seen = seen.with(call)
		seen.Output = output.Next
		progress.Cursor = seen.cursor()
	}
	return progress, nil
}
