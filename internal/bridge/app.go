package bridge

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/onceward/onceward/api"
)

const (
	// maxLine bounds one message from the app.
	maxLine = 64 << 20
	// flushTimeout is how long the last message may wait for an app that does not read.
	flushTimeout = 2 * time.Second
)

// app is the connection to the parent process.
type app struct {
	started chan startMessage
	// gone is closed once the app has closed its end, and so has no action running.
	gone chan struct{}
	// lines is unbuffered, so a message that was not taken from it cannot have reached the app.
	lines           chan []byte
	closed, flushed chan struct{}

	mu       sync.Mutex
	lastID   int
	requests map[int]*request
}

// request is a run or an ask that the app has not answered.
type request struct {
	id             int
	stdout, stderr io.Writer
	replied        chan reply
}

// connect begins to read and write. It calls end when the app closes in, or breaks the protocol.
func connect(in io.Reader, out io.Writer, end context.CancelCauseFunc) *app {
	a := &app{
		started: make(chan startMessage, 1), gone: make(chan struct{}), lines: make(chan []byte),
		closed: make(chan struct{}), flushed: make(chan struct{}), requests: map[int]*request{},
	}
	go a.write(out)
	go func() {
		defer close(a.gone)
		if err := a.read(in); err != nil {
			err = fmt.Errorf("%w: %w", errProtocol, err)
			a.sendError(err)
			end(err)
			// Nothing more can be believed, and the app's actions may run until it closes its end.
			_, _ = io.Copy(io.Discard, in)
		}
		end(nil)
	}()
	return a
}

func (a *app) write(out io.Writer) {
	defer close(a.flushed)
	for {
		select {
		case line := <-a.lines:
			_, _ = out.Write(line) // if the app has died, reading finds that
		case <-a.closed:
			return
		}
	}
}

func (a *app) close() {
	close(a.closed)
	select {
	case <-a.flushed:
	case <-time.After(flushTimeout):
	}
}

// send waits while the app does not read, until giveUp is closed. It reports false if the app will never get the message.
func (a *app) send(giveUp <-chan struct{}, message any) bool {
	line, err := api.Marshal(message)
	if err != nil {
		return false
	}
	select {
	case a.lines <- append(line, '\n'):
		return true
	case <-giveUp:
	case <-a.gone:
	case <-a.closed:
	}
	return false
}

// read returns nil at the end of in, and an error for a line that breaks the protocol.
func (a *app) read(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLine)
	lines.Split(wholeLines)
	for number, started := 1, false; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		var err error
		switch {
		case len(line) == 0:
		case started:
			err = a.onReply(line)
		default:
			started, err = true, a.onStart(line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is over the limit of %d MiB", maxLine>>20)
	}
	return nil
}

// wholeLines drops a last line with no end, which an app that was killed as it wrote leaves behind.
func wholeLines(data []byte, _ bool) (advance int, line []byte, err error) {
	return bufio.ScanLines(data, false)
}

func (a *app) onStart(line []byte) error {
	var start startMessage
	if err := api.Unmarshal(line, &start); err != nil {
		return err
	}
	if start.Type != kindStart {
		return errors.New(`the first message must have the type "start"`)
	}
	a.started <- start
	return nil
}

func (a *app) onReply(line []byte) error {
	var message reply
	if err := api.Unmarshal(line, &message); err != nil {
		return errors.New("it is not JSON, or a key has the wrong type") // the decoder's own words may quote a result
	}
	a.mu.Lock()
	r, ok := a.requests[message.ID]
	a.mu.Unlock()
	switch {
	case !ok: // it has been answered or withdrawn
	case message.Type == kindOutput && message.Stream == api.Stderr:
		_, _ = r.stderr.Write(message.Bytes()) // never fails
	case message.Type == kindOutput:
		_, _ = r.stdout.Write(message.Bytes())
	case message.Type == kindResult, message.Type == kindAnswer:
		if a.forget(r) {
			r.replied <- message
		}
	}
	return nil
}

// open numbers a new request, whose output goes to the writers.
func (a *app) open(stdout, stderr io.Writer) *request {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lastID++
	r := &request{id: a.lastID, stdout: stdout, stderr: stderr, replied: make(chan reply, 1)}
	a.requests[r.id] = r
	return r
}

// forget drops all later messages about r. It reports whether r was still open.
func (a *app) forget(r *request) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, wasOpen := a.requests[r.id]
	delete(a.requests, r.id)
	return wasOpen
}
