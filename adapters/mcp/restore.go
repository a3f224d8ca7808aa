package mcp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/internal/render"
	"github.com/onceward/onceward/internal/toolset"
)

// A restore loses the calls made since the backup, so a repeat of one looks like a new request.
//
// Say that the backup is from 09:00, a call runs at 09:10, and the restore is at 09:20.
// A relay repeats the request at 09:25, and says that it first sent it 15 minutes ago.
// The server then knows not to submit it. Other clients do not say. Their repeat reaches
// the desktop under the same call id, and its journal answers instead of running it.

// firstSentMeta names, in a request's _meta, how many milliseconds ago the same request was first sent.
const firstSentMeta = "onceward/firstSentMsAgo"

var errLost = errors.New("a restore may have lost the call")

// recentlyRestored reports whether a request may be the repeat of one that a restore has lost.
func (a *agent) recentlyRestored() bool {
	return a.RestoredAt != 0 && a.Clock.Now().Sub(a.RestoredAt) <= repeatWindow
}

// firstSentOf returns how long ago a request was first sent, or nil if it does not say.
func firstSentOf(params *sdk.CallToolParamsRaw) *onceward.Millis {
	if ago, says := params.Meta[firstSentMeta].(float64); says {
		return new(onceward.Millis(ago))
	}
	return nil
}

// checkNotLost fails with errLost if there is a sign that a request, whose turn has no call, was sent before a restore.
func (a *agent) checkNotLost(ctx context.Context, id string, firstSent *onceward.Millis) error {
	if firstSent != nil && a.RestoredAt != 0 && *firstSent >= a.Clock.Now().Sub(a.RestoredAt) {
		return errLost
	}
	if !a.recentlyRestored() {
		return nil
	}
	// A backup can also fall between the opening of a turn and its call. The next turn would give the repeat another call id.
	cut := strings.LastIndex(id, "-") + 1
	count, _ := strconv.Atoi(id[cut:]) // locate wrote it
	if count == 0 {
		return nil
	}
	previous, err := a.Calls.Turn(ctx, a.who, id[:cut]+strconv.Itoa(count-1))
	if err != nil || !previous.Bound {
		return err
	}
	if _, _, err = a.Calls.LoadCall(ctx, a.who, onceward.CallID(previous.ID, callKey)); errors.Is(err, turn.ErrNoCall) {
		return errLost
	}
	return err
}

func lost() *sdk.CallToolResult {
	return failure(fmt.Sprintf("%s The server has no record of it: either it was lost when the server was restored from a backup, or its id is wrong. "+
		"It was not submitted again. Look at what it was meant to change before repeating it under a new %s.", render.UnknownEffect, toolset.KeyArg))
}

// restoreCaveat follows words that say that nothing ran, while the request may be a repeat of a lost one.
func (a *agent) restoreCaveat() string {
	if !a.recentlyRestored() {
		return ""
	}
	return fmt.Sprintf(" That holds only for this request: the server was restored from a backup at %s. "+
		"If you sent the same one before then, it may have run. Look at what it was meant to change before repeating it.",
		a.RestoredAt.Time().Format("15:04:05 UTC"))
}
