// Command slowcommit is onceward with $COMMIT_DELAY added to each commit that
// SQLite syncs, for the benchmarks. The syncs of checkpoints are not delayed.
package main

import (
	"context"
	"log"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"modernc.org/sqlite"

	"github.com/onceward/onceward/internal/cli"
)

func main() {
	delay, err := time.ParseDuration(os.Getenv("COMMIT_DELAY"))
	if err != nil || delay <= 0 {
		log.Fatal("set COMMIT_DELAY to a duration, such as 2ms")
	}
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, dsn string) error {
		if !strings.Contains(dsn, "synchronous(FULL)") {
			return nil
		}
		timer, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, 0)
		conn.(sqlite.HookRegisterer).RegisterCommitHook(func() (veto int32) {
			if err := block(timer, delay); err != nil {
				log.Fatal(err)
			}
			return 0
		})
		return err
	})
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}

// block holds the thread in a system call, as a disk would. A sleep could end a millisecond late.
func block(timer int, delay time.Duration) error {
	if err := unix.TimerfdSettime(timer, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(delay.Nanoseconds())}, nil); err != nil {
		return err
	}
	_, err := unix.Read(timer, make([]byte, 8))
	return err
}
