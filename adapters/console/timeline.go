package console

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

const (
	// thinnest keeps a phase that took no time in sight.
	thinnest percent = 0.6
	// maxRenewalMarks is how many marks a bar has room for.
	maxRenewalMarks = 60
)

// timeline is a call's life, one lane for each phase, on one axis of time.
type timeline struct {
	Lanes []lane
	// Cursor is the time of the chosen event, unless that is the last.
	Cursor    percent
	HasCursor bool
}

type lane struct {
	Name, Detail, Tone string
	X, Width           percent
	// Time is how long a phase took, or when a moment came.
	Time             onceward.Millis
	IsMoment, IsOpen bool
	Renewals         []percent

	from, to onceward.Instant
	renewals []onceward.Instant
}

func timelineOf(life []moment, now onceward.Instant, chosen int) timeline {
	t := timeline{Lanes: lanesOf(life, max(now, life[len(life)-1].Time)), HasCursor: chosen < len(life)}
	start, end := life[0].Time, life[0].Time
	for _, l := range t.Lanes {
		end = max(end, l.to)
	}
	place := func(at onceward.Instant) percent { return share(int64(at.Sub(start)), int64(end.Sub(start))) }
	for i := range t.Lanes {
		l := &t.Lanes[i]
		l.X, l.Time = min(place(l.from), 100-thinnest), l.to.Sub(l.from)
		l.Width = max(place(l.to)-l.X, thinnest)
		if l.IsMoment {
			l.Time = l.from.Sub(start)
		}
		if n := len(l.renewals); n > 0 {
			l.Detail = plural(n, "renewal")
			for group := range slices.Chunk(l.renewals, 1+(n-1)/maxRenewalMarks) {
				l.Renewals = append(l.Renewals, place(group[0]))
			}
		}
	}
	t.Cursor = place(life[chosen-1].Time)
	return t
}

// lanesOf gives each phase the time from the event that began it to the next that is not a renewal.
func lanesOf(life []moment, now onceward.Instant) (lanes []lane) {
	for _, m := range life {
		if n := len(lanes); n > 0 && lanes[n-1].IsOpen {
			open := &lanes[n-1]
			if _, renewed := m.Data.(*events.CallRenewed); renewed {
				open.renewals = append(open.renewals, m.Time)
				continue
			}
			open.to, open.IsOpen = m.Time, false
		}
		if l := laneFrom(m); l.Name != "" {
			if l.from, l.to, l.IsOpen = m.Time, m.Time, !l.IsMoment; l.IsOpen {
				l.to = now
			}
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// laneFrom returns the lane that an event begins, or the zero lane.
func laneFrom(m moment) lane {
	switch data := m.Data.(type) {
	case *events.CallSubmitted:
		return lane{Name: "Submitted", Tone: "queued", IsMoment: true}
	case *events.CallApprovalRequested:
		return lane{Name: "Approval", Tone: "approval"}
	case *events.CallQueued:
		return lane{Name: "Slot", Tone: "slot"}
	case *events.CallOffered:
		return lane{Name: "Pickup", Tone: "pickup"}
	case *events.CallHandedOver:
		return lane{Name: "Hand-over", Tone: "pickup"}
	case *events.CallClaimed:
		return lane{Name: "Run", Tone: "run"}
	case *events.CallSettled:
		return lane{Name: "Settled", Detail: words(data.Outcome), Tone: string(data.Outcome), IsMoment: true}
	case *events.CallResolved:
		return lane{Name: "Resolved", Detail: words(data.Finding), Tone: string(data.Finding), IsMoment: true}
	default:
		return lane{}
	}
}
