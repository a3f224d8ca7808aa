package export

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// erasures matches the content that a whole export lacks to the erasures in its log.
type erasures struct {
	// lacking has, for each user, when the newest content that is gone was sealed.
	lacking map[string]onceward.Instant
	erased  map[string]bool
	// expired is the time before which retention has removed everyone's content.
	expired onceward.Instant
}

func newErasures() *erasures {
	return &erasures{lacking: map[string]onceward.Instant{}, erased: map[string]bool{}}
}

// note takes an event whose content belongs to user.
func (x *erasures) note(e *entry, user string) {
	if request, requests := e.event.Data.(*events.ErasureRequested); requests {
		x.erased[request.User], x.expired = true, max(x.expired, request.Before)
	}
	for _, a := range e.Content {
		if a.Erased {
			x.lacking[user] = max(x.lacking[user], onceward.Instant(a.ID.Time()))
		}
	}
}

// unexplained returns the users who lack content that no erasure accounts for.
func (x *erasures) unexplained() (users []string) {
	for user, sealed := range x.lacking {
		if !x.erased[user] && sealed >= x.expired {
			users = append(users, user)
		}
	}
	slices.Sort(users)
	return users
}
