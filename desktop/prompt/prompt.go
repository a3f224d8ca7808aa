// Package prompt asks a person at a terminal whether a call may run.
package prompt

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

// ErrNoTerminal is returned by New when nobody could see or answer a question.
var ErrNoTerminal = errors.New("there is no terminal to ask in")

// settleTime is the pause after a question is withdrawn, so that an answer on
// its way to that question cannot land on the next.
const settleTime = time.Second

// Terminal asks one question at a time. It is safe for concurrent use.
type Terminal struct {
	in *os.File
	// turn holds, between questions, the time before which the next must not appear.
	turn   chan time.Time
	screen chan *screen
}

// New returns a Terminal that reads in and writes out, both of which must be one.
func New(in, out *os.File) (*Terminal, error) {
	if in == nil || out == nil || !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return nil, ErrNoTerminal
	}
	t := &Terminal{in: in, turn: make(chan time.Time, 1), screen: make(chan *screen, 1)}
	t.turn <- time.Time{}
	t.screen <- &screen{out: out}
	return t, nil
}

// Ask is Answer for a caller that has no use for a note.
func (t *Terminal) Ask(ctx context.Context, q Question) (onceward.Decision, error) {
	answer, err := t.Answer(ctx, q)
	return answer.Decision, err
}

// Answer shows q and waits for the answer. Whatever was typed before it appeared
// is discarded. End ctx when the call is answered elsewhere or stopped: the
// question is then cleared, and ctx's error returned. At the end of input the
// error is io.EOF. Neither is an answer. Use Tell to say what came of one.
func (t *Terminal) Answer(ctx context.Context, q Question) (api.Decide, error) {
	var notBefore time.Time
	select {
	case notBefore = <-t.turn:
		defer func() { t.turn <- notBefore }()
	case <-ctx.Done():
		return api.Decide{}, ctx.Err()
	}
	sleep.For(ctx, time.Until(notBefore))
	if err := errors.Join(ctx.Err(), discardInput(ctx, t.in)); err != nil {
		return api.Decide{}, err
	}
	t.draw(func(s *screen) { s.ask(q.String()+q.menu(), q.lastLine()) })
	for {
		line, err := readLine(ctx, t.in)
		if err != nil {
			notBefore = time.Now().Add(settleTime)
			t.draw(func(s *screen) { s.withdraw("Call " + api.Visible(q.CallID) + " no longer waits for an answer here.") })
			return api.Decide{}, err
		}
		switch picked, note := q.parse(line); {
		case picked.decision != "":
			t.draw(func(s *screen) { s.conclude("") })
			return api.Decide{Decision: picked.decision, Note: note}, nil
		case picked.word == viewWord:
			t.draw(func(s *screen) { s.ask(q.arguments()+q.menu(), q.lastLine()) })
		default:
			t.draw((*screen).askAgain)
		}
	}
}

// Tell shows a sentence on a line of its own.
func (t *Terminal) Tell(sentence string) {
	_, _ = t.Write([]byte(api.Visible(sentence) + "\n")) // a terminal that is gone fails the next read
}

// Write prints whole lines, such as a log's, without breaking into a question's last line.
func (t *Terminal) Write(lines []byte) (n int, err error) {
	t.draw(func(s *screen) { n, err = s.interject(lines) })
	return n, err
}

func (t *Terminal) draw(change func(*screen)) {
	s := <-t.screen
	defer func() { t.screen <- s }()
	change(s)
}

// readLine relies on the terminal's own line editing: a read returns one line.
func readLine(ctx context.Context, in *os.File) (string, error) {
	line := make([]byte, 4096)
	n, err := read(ctx, in, line)
	if err == nil && n == 0 {
		err = io.EOF
	}
	return string(line[:max(n, 0)]), err
}
