package admission_test

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/admission"
)

var (
	agent   = access.Principal{ID: "agent", Role: onceward.RoleAgent, User: "ada"}
	another = access.Principal{ID: "another", Role: onceward.RoleAgent, User: "ada"}
)

// node is a Controller under a clock that moves only when all else is blocked.
type node struct {
	*testing.T
	admission.Controller
}

func onNode(t *testing.T, test func(*node)) {
	synctest.Test(t, func(t *testing.T) { test(&node{T: t}) })
}

// request runs work as one request, and returns how long it queued.
func (n *node) request(who access.Principal, lane admission.Lane, work func(*admission.Ticket)) (time.Duration, error) {
	began := time.Now()
	ticket, err := n.Admit(n.Context(), who, lane, 0)
	queued := time.Since(began)
	if err == nil {
		defer ticket.Close()
		work(ticket)
	}
	return queued, err
}

func (n *node) queueTime(who access.Principal, lane admission.Lane) time.Duration {
	queued, err := n.request(who, lane, func(*admission.Ticket) {})
	require.NoError(n, err)
	return queued
}

func TestAFullLaneRefusesAtOnceAndHoldsUpNoOther(t *testing.T) {
	onNode(t, func(n *node) {
		var working atomic.Int32
		var requests sync.WaitGroup
		finish := make(chan struct{})
		for range onceward.MaxRequests {
			requests.Go(func() {
				_, err := n.request(agent, admission.Ordinary, func(*admission.Ticket) { working.Add(1); <-finish })
				assert.NoError(n, err)
			})
		}
		synctest.Wait()
		assert.EqualValues(n, 4, working.Load())

		queued, err := n.request(agent, admission.Ordinary, nil)
		require.ErrorContains(n, err, "5000 requests in flight")
		assert.Zero(n, queued)
		assert.Zero(n, n.queueTime(agent, admission.Control))
		assert.Zero(n, n.queueTime(another, admission.Ordinary))

		close(finish)
		requests.Wait()
		assert.Zero(n, n.queueTime(agent, admission.Ordinary))
	})
}

func TestWorkPastTheBurstDelaysTheNextRequest(t *testing.T) {
	for name, charge := range map[string]func(*admission.Ticket){
		"calls":  func(t *admission.Ticket) { t.ChargeCalls(1000) },
		"body":   func(t *admission.Ticket) { t.ChargeBody(1000 * 16 << 10) },
		"answer": func(t *admission.Ticket) { t.ChargeAnswer(1000 * 16 << 10) },
	} {
		onNode(t, func(n *node) {
			for i := range 12 {
				queued, err := n.request(agent, admission.Ordinary, charge)
				require.NoError(n, err)
				assert.InDelta(n, map[int]float64{11: 2}[i], queued.Seconds(), 0.05, "%s, request %d", name, i)
			}
			assert.Zero(n, n.queueTime(agent, admission.Control))
			for i := range 3000 { // enough accounts for a sweep, which must not forgive the debt
				n.queueTime(access.Principal{ID: strconv.Itoa(i), Role: onceward.RoleSession}, admission.Runner)
			}
			assert.Positive(n, n.queueTime(agent, admission.Ordinary))
		})
	}
}

func TestARequestThatCannotHaveItsTurnInTimeIsRefusedAtOnce(t *testing.T) {
	onNode(t, func(n *node) {
		_, err := n.request(agent, admission.Ordinary, func(t *admission.Ticket) {
			for range 30 {
				t.ChargeCalls(1000)
			}
		})
		require.NoError(n, err)
		queued, err := n.request(agent, admission.Ordinary, nil)
		require.ErrorContains(n, err, "500 requests and calls a second")
		assert.Zero(n, queued)
		time.Sleep(time.Minute)
		assert.Zero(n, n.queueTime(agent, admission.Ordinary))
	})
}

func TestParkedRequestsFreeTheirWorkersAndCountByTheirCalls(t *testing.T) {
	onNode(t, func(n *node) {
		settled := make(chan struct{})
		park := func(calls int) (err error) {
			_, refusal := n.request(agent, admission.Ordinary, func(t *admission.Ticket) {
				err = t.Park(n.Context(), calls, func() error { <-settled; return nil })
			})
			assert.NoError(n, refusal)
			return err
		}
		var parked sync.WaitGroup
		for range 8 {
			parked.Go(func() { assert.NoError(n, park(onceward.MaxWaits/8)) })
		}
		synctest.Wait()
		require.ErrorIs(n, park(1), admission.ErrTooManyWaits)
		close(settled)
		parked.Wait()
		require.NoError(n, park(onceward.MaxWaits))
	})
}

func TestKeysThatServeManyUsersAreNotLimited(t *testing.T) {
	onNode(t, func(n *node) {
		for range onceward.MaxRequests + 1 {
			_, err := n.Admit(n.Context(), access.Principal{ID: "backend", Role: onceward.RoleBackend}, admission.Ordinary, 0)
			require.NoError(n, err)
		}
	})
}

func TestALongRequestIsChargedForItsTime(t *testing.T) {
	onNode(t, func(n *node) {
		_, err := n.request(agent, admission.Ordinary, func(*admission.Ticket) { time.Sleep(15 * time.Second) })
		require.NoError(n, err)
		assert.Positive(n, n.queueTime(agent, admission.Ordinary))
	})
}

func TestOnlyARequestThatCommitsHasFreeTime(t *testing.T) {
	for _, reads := range []bool{false, true} {
		onNode(t, func(n *node) {
			var queued time.Duration
			for range 3000 {
				queued, _ = n.request(agent, admission.Ordinary, func(ticket *admission.Ticket) {
					if reads {
						ticket.ChargeAllTime()
					}
					time.Sleep(9 * time.Millisecond)
				})
			}
			assert.Equal(n, reads, queued > 0)
		})
	}
}

func TestADownloadIsPacedApartFromOtherRequests(t *testing.T) {
	onNode(t, func(n *node) {
		began := time.Now()
		_, err := n.request(agent, admission.Downloads, func(ticket *admission.Ticket) {
			for range onceward.MaxFileBytesPerCall >> 20 {
				time.Sleep(ticket.ChargeSent(1 << 20))
			}
			assert.Zero(n, n.queueTime(agent, admission.Ordinary))
		})
		require.NoError(n, err)
		assert.InDelta(n, 12.8, time.Since(began).Seconds(), 0.1)
	})
}

func TestAUsersBrowsersShareOneAccount(t *testing.T) {
	onNode(t, func(n *node) {
		browser := func(id, user string) access.Principal {
			return access.Principal{ID: id, Role: onceward.RoleSession, User: user, InBrowser: true}
		}
		_, err := n.request(browser("a", "ada"), admission.Ordinary, func(t *admission.Ticket) { t.ChargeCalls(onceward.WorkInBurst) })
		require.NoError(n, err)
		assert.Zero(n, n.queueTime(browser("b", "bob"), admission.Ordinary))
		assert.Positive(n, n.queueTime(browser("c", "ada"), admission.Ordinary))
	})
}
