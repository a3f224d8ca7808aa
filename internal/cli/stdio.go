package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/prompt"
)

// Stdio holds a command's standard streams. Only an *os.File can be a terminal.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

// notef tells the person something that is not the result, on one line.
func (s Stdio) notef(format string, args ...any) {
	fmt.Fprintln(s.Err, api.Visible(fmt.Sprintf(format, args...)))
}

// terminal returns where to ask for approvals, or nil if nobody is there.
func (s Stdio) terminal() *prompt.Terminal {
	in, _ := s.In.(*os.File)
	out, _ := s.Err.(*os.File)
	terminal, _ := prompt.New(in, out) // its only error is that there is none
	return terminal
}

// progress returns a bar that shows only on a terminal, and that Finish clears.
// With a total of -1 it is a spinner. It counts bytes written to it.
func (s Stdio) progress(doing string, total int64) *progressbar.ProgressBar {
	if !isTerminal(s.Err) {
		return progressbar.NewOptions64(total, progressbar.OptionSetVisibility(false))
	}
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(s.Err),
		progressbar.OptionSetDescription(api.Visible(doing)),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSpinnerType(14),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
