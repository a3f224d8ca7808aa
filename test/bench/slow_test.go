package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

const addedDelay = 2 * time.Millisecond

// slowCommits runs the server with addedDelay in each commit to its log.
func slowCommits(b *testing.B, _ int) system {
	path := must(e2e.Build("./test/slowcommit"))
	return slowed(b, e2e.Command{Program: path, Args: []string{"serve"}, Env: []string{"COMMIT_DELAY=" + addedDelay.String()}})
}

// slowSyncs runs the unchanged binary, with strace delaying each of its syncs, those of checkpoints
// too. Each takes more than addedDelay, since it also waits for strace to get one of the busy cores.
func slowSyncs(b *testing.B, _ int) system {
	path := filepath.Join(b.TempDir(), "slow")
	check(os.WriteFile(path, fmt.Appendf(nil,
		"#!/bin/sh\nexec %q -D -f --seccomp-bpf -o /dev/null -e signal=none -e trace=fsync,fdatasync -e inject=fsync,fdatasync:delay_exit=%d %q \"$@\"\n",
		need.Program(b, "strace"), addedDelay.Microseconds(), e2e.Binary(b)), 0o700))
	return slowed(b, e2e.Command{Program: path, Args: []string{"serve"}})
}

// slowed starts a server, and checks that all three commits of a call do wait.
func slowed(b *testing.B, server e2e.Command) system {
	call := fleet(b, e2e.StartServer(b, server))
	require.Greater(b, sample(10, func(int) { call(0) }).quantile(0), 3*addedDelay)
	return call
}
