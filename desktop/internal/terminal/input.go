package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

const (
	// maxInput is under the 4,096 bytes past which Linux silently drops the rest of a line.
	maxInput = 4000
	// startWithin is how long input waits for its command. The server calls that running from its claim, before it has started.
	startWithin = 2 * time.Second
	// typeWithin is how long a command may take to accept input.
	typeWithin = 2 * time.Second
	// The response to input is over after quietFor with nothing printed, or after respondWithin.
	quietFor, respondWithin = 300 * time.Millisecond, 2 * time.Second
)

// enterKey turns line ends into what the Enter key sends. A program that reads whole lines gets a newline for it.
var enterKey = strings.NewReplacer("\r\n", "\r", "\n", "\r")

// typeInto types a call's text into another call's terminal, and returns what was printed just after.
func (t terminal) typeInto(ctx context.Context, call tool.Call, input api.TerminalInput) tool.Result {
	s := t.awaitSession(ctx, input.Call)
	if s == nil || s.chat != call.ChatID {
		return tool.Refuse(fmt.Errorf("no call %.250q of this chat is running with a terminal; it has ended, or was not started with tty", input.Call))
	}
	select {
	case s.typing <- struct{}{}:
		defer func() { <-s.typing }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return tool.Refuse(context.Cause(ctx))
	}
	stopListening, keys := s.listen(call.Stdout), enterKey.Replace(input.Text)
	typed := s.write(ctx, keys)
	if typed == 0 {
		stopListening()
		return tool.Refuse(errors.New("the command has ended, or does not read its input"))
	}
	result := tool.Result{Message: "The text was typed. The command is still running."}
	if typed < len(keys) {
		result = tool.Result{Ending: tool.Failed, Message: fmt.Sprintf("Only the first %d bytes were typed: the command took no more.", typed)}
	} else if ended := s.awaitResponse(ctx); ended {
		result.Message = "The text was typed, and the command has ended. Its own call has its exit code."
	}
	result.Data = resultOf(0, stopListening(), &output{})
	return result
}

func (t terminal) awaitSession(ctx context.Context, id string) *session {
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	for {
		s, added := t.sessions.find(id)
		if s != nil || ctx.Err() != nil {
			return s
		}
		select {
		case <-added:
		case <-ctx.Done():
		}
	}
}

// write returns how many bytes the terminal took.
func (s *session) write(ctx context.Context, keys string) int {
	deadline := time.Now().Add(typeWithin)
	if end, ok := ctx.Deadline(); ok && end.Before(deadline) {
		deadline = end
	}
	_ = s.pty.SetWriteDeadline(deadline) // if it is closed, the write fails too
	typed, _ := s.pty.WriteString(keys)  // the count says it all
	return typed
}

// awaitResponse waits until the command falls quiet, and reports whether it has ended.
func (s *session) awaitResponse(ctx context.Context) (ended bool) {
	ctx, cancel := context.WithTimeout(ctx, respondWithin)
	defer cancel()
	for {
		select {
		case <-s.printed:
		case <-s.ended:
			return true
		case <-time.After(quietFor):
			return false
		case <-ctx.Done():
			return false
		}
	}
}
