// Package admission keeps one agent key or session from taking a node away from
// everyone else. Keys that serve many users are trusted, and pass unlimited.
//
// Each request of a limited caller is admitted to a lane. A lane bounds how many
// requests the caller has in flight. Most lanes also pace it: only a few of its
// requests are worked on at a time, each is charged for what it does, and the
// next one starts when that has been paid for. The rest queue, their bodies unread.
//
// Say that an agent sends 500 steps of 1,000 calls at once. Four are worked on, and
// the others cost a socket each. The first ten spend the burst, and from then on the
// node does one every two seconds. Another user's call finds it idle in between.
// A Stop by the same agent is in another lane, and passes all 500.
package admission

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
)

// Lane is a kind of request. What a caller does in one lane never holds it up in another.
type Lane int

// The lanes.
const (
	// Ordinary is for whatever no other lane is for.
	Ordinary Lane = iota
	// Control is for stopping, deciding and revoking, and for opening a connection to do that over.
	Control
	// Runner is for the device protocol. It is not paced, since leases and pickup windows are running.
	Runner
	// Connections holds no requests, but multiplexed connections for as long as they are open.
	Connections
	// Uploads is for files on their way in, each of which holds a few MiB. It is not paced.
	Uploads
	// Downloads is for files on their way out, each of which holds 2 MiB of a quota that all callers share.
	Downloads
	// waits holds the Ordinary requests that are parked. They keep their place in that lane too.
	waits
)

const (
	// workers is how many of a caller's requests are worked on at a time, in a lane that is paced.
	workers = 4
	// queueTimeout ends a request's time in the queue before the Go client would give up on it.
	queueTimeout = 20 * time.Second
)

var (
	errRequests  = onceward.Refuse(onceward.CodeRateLimited, "this key or session is at the limit of %d requests in flight; repeat the request shortly", onceward.MaxRequests)
	errUploads   = onceward.Refuse(onceward.CodeRateLimited, "this session is at the limit of %d uploads at a time; repeat this one shortly", onceward.MaxUploads)
	errDownloads = onceward.Refuse(onceward.CodeRateLimited, "this key or session is at the limit of %d downloads at a time; repeat this one shortly", onceward.MaxDownloads)
	errPace      = onceward.Refuse(onceward.CodeRateLimited, "this key or session is over the limit of %d requests and calls a second; repeat the request shortly", onceward.WorkPerSecond)
	// ErrTooManyWaits refuses to park a request.
	ErrTooManyWaits = onceward.Refuse(onceward.CodeRateLimited, "this key or session is at the limit of %d waits for calls; repeat the request when some have ended", onceward.MaxWaits)
	errConnections  = onceward.Refuse(onceward.CodeLimitReached, "this key or session is at the limit of %d connections; close one, or use plain HTTP", onceward.MaxConnections)
)

var lanes = [...]struct {
	places int
	full   error
	paced  bool
}{
	Ordinary:    {onceward.MaxRequests, errRequests, true},
	Control:     {onceward.MaxRequests, errRequests, true},
	Runner:      {onceward.MaxRequests, errRequests, false},
	Connections: {onceward.MaxConnections, errConnections, false},
	Uploads:     {onceward.MaxUploads, errUploads, false},
	Downloads:   {onceward.MaxDownloads, errDownloads, true},
	waits:       {onceward.MaxWaits, ErrTooManyWaits, false},
}

// Controller admits the requests of one node. The zero value is ready.
type Controller struct {
	mu       sync.Mutex
	accounts map[accountKey]*account
	// sweepAt is the number of accounts at which the idle ones are next dropped.
	sweepAt int
}

type accountKey struct {
	principal string
	lane      Lane
}

// account is one caller's use of one lane.
type account struct {
	taken int // places, guarded by the Controller's lock
	// These two are nil unless the lane is paced.
	workers *semaphore.Weighted
	credit  *rate.Limiter
}

// Admit returns once a request may be worked on, or refuses it. body is how many
// bytes of it are in memory already. The caller must close the ticket when it has
// sent the answer. The ticket of a trusted caller is nil, which is fit for use.
func (c *Controller) Admit(ctx context.Context, who access.Principal, lane Lane, body int) (*Ticket, error) {
	if who.Role != onceward.RoleAgent && who.Role != onceward.RoleSession {
		return nil, nil
	}
	t := &Ticket{controller: c, principal: who.ID, places: 1 + body/bytesPerUnit, freeTime: commitTime}
	if who.InBrowser { // one session can sign in many browsers, so they count as one caller
		t.principal = "browsers of " + who.User
	}
	var err error
	if t.account, err = c.take(accountKey{t.principal, lane}, t.places); err != nil {
		return nil, err
	}
	if lanes[lane].paced {
		ctx, cancel := context.WithTimeout(ctx, queueTimeout)
		defer cancel()
		if t.start(ctx, 1) != nil {
			t.Close()
			return nil, errPace
		}
	}
	return t, nil
}

func (c *Controller) take(key accountKey, places int) (*account, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a, lane := c.accounts[key], lanes[key.lane]
	if a == nil {
		c.sweep()
		a = &account{}
		if lane.paced {
			a.workers, a.credit = semaphore.NewWeighted(workers), rate.NewLimiter(onceward.WorkPerSecond, onceward.WorkInBurst)
		}
		c.accounts[key] = a
	}
	if a.taken+places > lane.places {
		return nil, lane.full
	}
	a.taken += places
	return a, nil
}

func (c *Controller) giveBack(a *account, places int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a.taken -= places
}

// sweep drops the accounts that are the same as new ones, each time that their number has doubled.
func (c *Controller) sweep() {
	if c.accounts == nil {
		c.accounts = map[accountKey]*account{}
	}
	if len(c.accounts) < c.sweepAt {
		return
	}
	maps.DeleteFunc(c.accounts, func(_ accountKey, a *account) bool {
		return a.taken == 0 && (a.credit == nil || a.credit.Tokens() >= onceward.WorkInBurst)
	})
	c.sweepAt = max(1024, 2*len(c.accounts))
}
