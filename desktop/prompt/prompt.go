// Package prompt asks a person at a terminal whether a call may run.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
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

// Question is all that an approval covers.
type Question struct {
	CallID   string
	Tool     string
	Args     api.JSON
	Fallback onceward.Fallback
	// Device names the computer, if it is not this one.
	Device string
	// Why says why the call asks, if its tool alone does not explain that.
	Why string
	// Covers says what else a remembered answer would allow. It completes "Always allow".
	Covers string
	// OnceOnly leaves out the answers that are remembered.
	OnceOnly bool
}

// String shows the whole question, with nothing in it that a terminal would act on.
func (q Question) String() string {
	var text strings.Builder
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "  %-9s %s\n", name, api.Visible(value))
		}
	}
	fmt.Fprintf(&text, "Approval needed: %s\n", api.Visible(q.Tool))
	field("call", q.CallID)
	field("device", q.Device)
	field("fallback", string(q.Fallback))
	for line := range strings.SplitSeq(api.ShowArgs(q.Args), "\n") {
		text.WriteString("  " + line + "\n")
	}
	field("why", q.Why)
	if !q.OnceOnly {
		field("remembers", q.Covers)
	}
	return text.String()
}

func (q Question) choices() string {
	if q.OnceOnly {
		return "Allow? [y]es, [n]o: "
	}
	return "Allow? [y]es, [n]o, for this [c]hat, [a]lways: "
}

func (q Question) decision(line string) (decision onceward.Decision, said string) {
	switch word := strings.ToLower(strings.TrimSpace(line)); {
	case word == "y" || word == "yes":
		return onceward.Allow, "allowed"
	case word == "n" || word == "no":
		return onceward.Skip, "skipped"
	case q.OnceOnly:
	case word == "c" || word == "chat":
		return onceward.AllowChat, "allowed for this chat"
	case word == "a" || word == "always":
		return onceward.AlwaysAllow, "always allowed"
	}
	return "", ""
}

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

// Ask shows q and waits for the answer. Whatever was typed before it appeared
// is discarded. End ctx when the call is answered elsewhere or stopped: the
// question is then cleared, and ctx's error returned. At the end of input the
// error is io.EOF. Neither is an answer.
func (t *Terminal) Ask(ctx context.Context, q Question) (onceward.Decision, error) {
	var notBefore time.Time
	select {
	case notBefore = <-t.turn:
		defer func() { t.turn <- notBefore }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	sleep.For(ctx, time.Until(notBefore))
	if err := errors.Join(ctx.Err(), discardInput(ctx, t.in)); err != nil {
		return "", err
	}
	t.draw(func(s *screen) { s.ask(q.String(), q.choices()) })
	for {
		line, err := readLine(ctx, t.in)
		if err != nil {
			notBefore = time.Now().Add(settleTime)
			t.draw(func(s *screen) { s.withdraw("Call " + api.Visible(q.CallID) + " no longer waits for an answer here.") })
			return "", err
		}
		if decision, said := q.decision(line); decision != "" {
			t.draw(func(s *screen) { s.conclude(fmt.Sprintf("Call %s: %s.", api.Visible(q.CallID), said)) })
			return decision, nil
		}
		t.draw((*screen).askAgain)
	}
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
