package e2e

import (
	"regexp"
	"sync"
	"testing"
	"time"
)

// Timeout is how long anything may take before a test gives up on it.
const Timeout = 90 * time.Second

// Output is what a process has written to one stream so far.
type Output struct {
	t     testing.TB
	ended <-chan struct{}

	mu   sync.Mutex
	text []byte
	// grew is closed, and replaced, by each write.
	grew chan struct{}
}

func newOutput(t testing.TB, ended <-chan struct{}) *Output {
	return &Output{t: t, ended: ended, grew: make(chan struct{})}
}

func (o *Output) Write(chunk []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, chunk...)
	close(o.grew)
	o.grew = make(chan struct{})
	return len(chunk), nil
}

func (o *Output) String() string {
	text, _ := o.read()
	return text
}

func (o *Output) read() (string, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text), o.grew
}

// Await waits until the output matches a regular expression, and returns the
// last group of the match, or all of it if it has none.
func (o *Output) Await(pattern string) string {
	o.t.Helper()
	wanted, giveUp := regexp.MustCompile(pattern), time.After(Timeout)
	for over := false; ; {
		text, grew := o.read()
		if match := wanted.FindStringSubmatch(text); match != nil {
			return match[len(match)-1]
		}
		if over {
			o.t.Fatalf("the process never printed %q", pattern)
		}
		select {
		case <-grew:
		case <-o.ended:
			over = true
		case <-giveUp:
			over = true
		}
	}
}
