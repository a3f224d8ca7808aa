package terminal

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/wake"
)

// drainFor is how long a terminal is still read for its call, if something that the command left running holds it open.
const drainFor = 100 * time.Millisecond

// session is a running command that has a terminal.
type session struct {
	chat, command, folder string
	pty                   *os.File
	// typing is full while a call types, and reads the response.
	typing chan struct{}
	// printed gets a signal for each read, and ended is closed once all that the command printed has been read.
	printed, ended chan struct{}

	mu sync.Mutex
	// listeners are the command's own call, and any that is typing.
	listeners []*listener
}

// listener is a call that takes what a terminal prints.
type listener struct {
	kept output
	live io.Writer
}

// listen collects what is printed from now until stop.
func (s *session) listen(live io.Writer) (stop func() *output) {
	added := &listener{live: orDiscard(live)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, added)
	return func() *output {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listeners = slices.DeleteFunc(s.listeners, func(l *listener) bool { return l == added })
		return &added.kept
	}
}

// read returns once no process has the terminal open, or it is closed.
func (s *session) read() {
	buffer := make([]byte, readBytes)
	for {
		n, err := s.pty.Read(buffer)
		s.mu.Lock()
		for _, l := range s.listeners {
			l.kept.add(buffer[:n])
			_, _ = l.live.Write(buffer[:n]) // it never fails
		}
		s.mu.Unlock()
		if wake.Up(s.printed); err != nil {
			return
		}
	}
}

// runWithTerminal runs a program whose three streams are a new terminal, which calls of the same chat may type into.
func (t terminal) runWithTerminal(ctx context.Context, program process.Program, call tool.Call, command, folder string) tool.Result {
	ours, theirs, err := openPTY()
	if err != nil {
		return tool.Refuse(fmt.Errorf("this computer cannot give the command a terminal: %w", err))
	}
	// A dumb terminal gets no colours or cursor movements, which a model would have to read past.
	program.Terminal, program.Env = true, slices.Concat(program.Env, []string{"TERM=dumb", "GIT_TERMINAL_PROMPT=1"})
	limit := process.LimitOf(ctx, call.Lease)
	group, err := start(program, process.Streams{Stdin: theirs, Stdout: theirs, Stderr: theirs}, limit)
	if err != nil {
		process.CloseAll(ours, theirs)
		return tool.Refuse(err)
	}
	s := &session{
		chat: call.ChatID, command: command, folder: folder, pty: ours,
		typing: make(chan struct{}, 1), printed: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	stopListening, drained := s.listen(call.Stdout), make(chan struct{})
	go func() {
		defer close(drained)
		s.read()
	}()
	t.sessions.add(call.ID, s)
	result, exitCode := await(ctx, group, limit)
	t.sessions.remove(call.ID)

	process.CloseAll(theirs)
	timeout := time.Second // a stranger may have opened the terminal too
	if result.Leftovers != nil {
		timeout = drainFor
	}
	select {
	case <-drained:
	case <-time.After(timeout):
	}
	close(s.ended)
	go func() { // closing it sooner would hang up on what the command left running
		if _, lost := group.Wait(); lost == nil {
			<-group.Done()
		}
		process.CloseAll(ours)
	}()
	result.Data = resultOf(exitCode, stopListening(), &output{})
	return result
}

// sessions are the commands that have a terminal, by the id of their call.
type sessions struct {
	mu     sync.Mutex
	byCall map[string]*session
	// added is closed, and replaced, when one is added.
	added chan struct{}
}

func newSessions() *sessions {
	return &sessions{byCall: map[string]*session{}, added: make(chan struct{})}
}

func (all *sessions) add(id string, s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	close(all.added)
	all.byCall[id], all.added = s, make(chan struct{})
}

func (all *sessions) remove(id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byCall, id)
}

// find returns a call's session or nil, and a channel that is closed when another is added.
func (all *sessions) find(id string) (*session, <-chan struct{}) {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byCall[id], all.added
}
