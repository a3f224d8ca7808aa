package pgtest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/need"
)

// FakeClock restarts the server under libfaketime, and returns a function that sets its
// time of day to the true one plus an offset. The machine's own clock is never touched.
func (s *Server) FakeClock(t testing.TB) (set func(offset time.Duration)) {
	t.Helper()
	library := need.File(t, "libfaketime", "/usr/lib/*/faketime/libfaketime.so.1")
	file := filepath.Join(s.home.dir, "faketime")
	set = func(offset time.Duration) {
		require.NoError(t, os.Rename(s.home.write(t, "faketime.next", fmt.Sprintf("%+d\n", offset/time.Second)), file))
	}
	set(0)
	s.home.env = []string{"LD_PRELOAD=" + library, "FAKETIME_TIMESTAMP_FILE=" + file, "FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1"}
	s.Restart(t)
	return set
}
