package eventlog_test

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/memstore"
)

func TestCommandsThatWaitShareTheNextCommit(t *testing.T) {
	onStore(t, func(t *testing.T, s store.Store) {
		disk := make(chan struct{})
		s.Log = scriptedLog{s.Log, func(commit func() []store.Appended) []store.Appended { <-disk; return commit() }}
		n := start(t, s)
		answers := make(chan counter, 21)
		for i := range cap(answers) {
			go func() {
				result, err := n.Execute(t.Context(), []string{"a", "b"}[i%2], adding(1))
				assert.NoError(t, err)
				answers <- result.State
			}()
			synctest.Wait()
		}
		assert.Empty(t, answers, "nothing is acknowledged before it is on disk")
		close(disk)
		synctest.Wait()
		assert.Len(t, answers, 21)
		assert.Equal(t, []int{1, 20}, n.batches)
	})
}

func TestBulkyCommandsFillACommitEachAndOthersPassThem(t *testing.T) {
	for _, other := range []string{"another key", "the same key"} {
		onStore(t, func(t *testing.T, s store.Store) {
			disk := make(chan struct{})
			s.Log = scriptedLog{s.Log, func(commit func() []store.Appended) []store.Appended { <-disk; return commit() }}
			n := start(t, s)
			queue := func(id, actor string, events int) {
				command := adding(events)
				command.Actor, command.Content = actor, make([]store.Payload, min(events, 20))
				go func() {
					result, err := n.Execute(t.Context(), id, command)
					assert.NoError(t, err)
					assert.EqualValues(t, events, result.State)
				}()
				synctest.Wait()
			}
			for _, id := range []string{"a", "b", "c", "d", "e"} {
				queue(id, "the same key", 2000)
			}
			queue("small", other, 1)
			close(disk)
			synctest.Wait()
			assert.Equal(t, []int{2000, 2000, 2001, 2000, 2000}, n.batches, other)
		})
	}
}

func TestACommandWhoseCallerHasLeftIsNotCommitted(t *testing.T) {
	onStore(t, func(t *testing.T, s store.Store) {
		n := start(t, s)
		_, err := n.Execute(t.Context(), "a", adding(1)) // from now on, loading it reads nothing
		require.NoError(t, err)
		left, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = n.Execute(left, "a", adding(1))
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, []int{1}, n.batches)
	})
}

func TestOneCoreStillCommitsInGroups(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := memstore.New() // its commits never block, so no command arrives during one
	s.Shared = false
	n := start(t, s)
	add := func() {
		_, err := n.Execute(t.Context(), "a", adding(1))
		assert.NoError(t, err)
	}
	add()
	var callers sync.WaitGroup
	for range 100 {
		callers.Go(add)
	}
	callers.Wait()
	assert.Greater(t, slices.Max(n.batches), 10)
}

func TestAWriterEndsAfterTheCommitUnderWayAndThenRefuses(t *testing.T) {
	onStore(t, func(t *testing.T, s store.Store) {
		disk := make(chan struct{})
		s.Log = scriptedLog{s.Log, func(commit func() []store.Appended) []store.Appended { <-disk; return commit() }}
		n := start(t, s)
		go func() {
			_, err := n.Execute(t.Context(), "a", adding(1))
			assert.NoError(t, err)
		}()
		synctest.Wait()
		var stopped atomic.Bool
		go func() { n.stop(); stopped.Store(true) }()
		synctest.Wait()
		assert.False(t, stopped.Load(), "its store could be closed under the commit")
		close(disk)
		synctest.Wait()
		assert.True(t, stopped.Load())
		_, err := n.Execute(t.Context(), "a", adding(1))
		require.ErrorIs(t, err, store.ErrUnavailable)
		assert.Equal(t, []int{1}, n.batches)
	})
}

func TestNoCallerRecoversFromAPanicInACommit(t *testing.T) {
	if os.Getenv("COMMIT_PANICS") != "" {
		s := memstore.New()
		s.Log = scriptedLog{s.Log, func(func() []store.Appended) []store.Appended { panic("half a commit") }}
		defer func() { _ = recover(); os.Exit(0) }()
		_, _ = start(t, s).Execute(t.Context(), "a", adding(1))
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	child.Env = append(os.Environ(), "COMMIT_PANICS=1")
	said, err := child.CombinedOutput()
	require.Error(t, err)
	assert.Regexp(t, `(?s)panic: half a commit.*scriptedLog.Append.*Execute`, string(said), "an idle writer commits on its caller's goroutine")
}
