//go:build unix

package terminal

import (
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/onceward/onceward/desktop/internal/process"
)

// openPTY returns the two ends of a new terminal: the desktop's, which obeys deadlines, and the command's.
func openPTY() (ours, theirs *os.File, err error) {
	blocking, theirs, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	_ = pty.Setsize(blocking, &pty.Winsize{Rows: 40, Cols: 120}) // programs cope with a size of zero too
	// Go polls only a file that does not block when it is adopted.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		process.CloseAll(theirs)
		return nil, nil, err
	}
	_ = unix.SetNonblock(fd, true) // it fails only for a descriptor that is not open
	return os.NewFile(uintptr(fd), "terminal"), theirs, nil
}
