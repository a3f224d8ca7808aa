package conformance

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
)

// ProbeTool is the tool that a desktop without a terminal offers. Its one argument is `url`, and it does what [Probe] does.
const ProbeTool = "conformance_probe"

// Probe is the action of every call: it requests url once, and copies the answer to out. The checker
// counts the requests, and holds each open for as long as the action is to run.
func Probe(ctx context.Context, url string, out io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	_, err = io.Copy(out, response.Body)
	return err
}

// action is the checker's side of the probe.
type action struct {
	starts, running atomic.Int32
	finishing       sync.Once
	finished        chan struct{}
	// output is written before finished is closed.
	output string
}

func (a *action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.running.Add(1)
	defer a.running.Add(-1)
	a.starts.Add(1)
	select {
	case <-a.finished:
		_, _ = io.WriteString(w, a.output) // the desktop may have stopped it just now
	case <-r.Context().Done():
	}
}

// finish lets the action end with output, now and whenever it starts.
func (a *action) finish(output string) {
	a.finishing.Do(func() {
		a.output = output
		close(a.finished)
	})
}

func (a *action) hasStarted() bool { return a.starts.Load() > 0 }
func (a *action) hasEnded() bool   { return a.running.Load() == 0 }
