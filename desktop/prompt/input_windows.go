package prompt

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// discardInput drops all that has been typed.
func discardInput(_ context.Context, in *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(in.Fd()))
}

// read takes input until ctx ends.
func read(ctx context.Context, in *os.File, line []byte) (int, error) {
	console, done := windows.Handle(in.Fd()), make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() {
		for { // again and again, since the read may not have begun yet
			_ = windows.CancelIoEx(console, nil)
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})()
	n, err := in.Read(line)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	return n, err
}
