//go:build unix

package prompt

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/onceward/onceward/internal/sleep"
)

// glance is how often a waiting question checks whether it is still wanted.
const glance = 20 * time.Millisecond

// discardInput drops all that has been typed, a line not yet entered included.
func discardInput(ctx context.Context, in *os.File) error {
	if err := awaitForeground(ctx, in); err != nil {
		return err
	}
	return flush(int(in.Fd()))
}

// awaitForeground keeps a job in the background off its terminal. Touching it
// would suspend the whole process, and every lease with it.
func awaitForeground(ctx context.Context, in *os.File) error {
	for {
		foreground, err := unix.IoctlGetInt(int(in.Fd()), unix.TIOCGPGRP)
		if err != nil || foreground == unix.Getpgrp() { // an error: it is not the controlling terminal
			return nil
		}
		if !sleep.For(ctx, 10*glance) {
			return ctx.Err()
		}
	}
}

// read takes input only once there is some, so that none is taken after ctx has ended.
func read(ctx context.Context, in *os.File, line []byte) (int, error) {
	fd := int(in.Fd())
	for ctx.Err() == nil {
		var readable unix.FdSet
		readable.Set(fd)
		// On macOS, poll does not work on terminals.
		ready, err := unix.Select(fd+1, &readable, nil, nil, new(unix.NsecToTimeval(glance.Nanoseconds())))
		if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
		if ready > 0 && awaitForeground(ctx, in) == nil && ctx.Err() == nil {
			return in.Read(line)
		}
	}
	return 0, ctx.Err()
}
