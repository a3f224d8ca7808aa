package console

import (
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/history"
)

const (
	// thinnest keeps a phase that took no time in sight.
	thinnest percent = 0.6
	// maxRenewalMarks is how many marks fit on a bar.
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
}

// axis is the time that a timeline spans.
type axis struct{ start, end onceward.Instant }

// place puts at the end whatever came after it, such as the release of a slot.
func (a axis) place(at onceward.Instant) percent {
	return share(int64(min(at, a.end).Sub(a.start)), int64(a.end.Sub(a.start)))
}

func timelineOf(story history.Story, phases []api.Phase, chosen steps) timeline {
	call := story.Call
	a := axis{call.SubmittedAt, max(call.SubmittedAt, call.SettledAt, call.ResolvedAt)}
	for _, phase := range phases {
		a.end = max(a.end, onceward.InstantOf(phase.From).Add(phase.Duration))
	}
	var lanes, afterSettlement []lane
	for _, phase := range phases {
		l := a.phase(phase)
		if phase.Kind == api.PhaseRun {
			l.Renewals, l.Detail = a.renewals(story.Events)
		}
		if phase.Kind == api.PhaseUnconfirmed {
			afterSettlement = append(afterSettlement, l)
		} else {
			lanes = append(lanes, l)
		}
	}
	if call.Settled != nil {
		lanes = append(lanes, a.moment("Settled", string(call.Settled.Outcome), call.SettledAt))
	}
	if lanes = append(lanes, afterSettlement...); call.Resolved != nil {
		lanes = append(lanes, a.moment("Resolved", string(call.Resolved.Finding.Outcome(call.Resolved.Report.Status)), call.ResolvedAt))
	}
	return timeline{Lanes: lanes, Cursor: a.place(onceward.InstantOf(chosen.Current.Time)), HasCursor: chosen.IsInThePast()}
}

func (a axis) phase(phase api.Phase) lane {
	from := onceward.InstantOf(phase.From)
	x := min(a.place(from), 100-thinnest)
	return lane{
		Name: capitalised(words(phase.Kind)), Tone: string(phase.Kind), Time: phase.Duration, IsOpen: phase.Ongoing,
		X: x, Width: max(a.place(from.Add(phase.Duration))-x, thinnest),
	}
}

func (a axis) moment(name, verdict string, at onceward.Instant) lane {
	return lane{Name: name, Detail: words(verdict), Tone: verdict, X: a.place(at), Time: at.Sub(a.start), IsMoment: true}
}

// renewals marks each renewal, or an even sample of many, and counts them in words.
func (a axis) renewals(all []events.Event) (marks []percent, counted string) {
	var places []percent
	for _, e := range all {
		if _, renews := e.Data.(*events.CallRenewed); renews {
			places = append(places, a.place(e.Time))
		}
	}
	if len(places) == 0 {
		return nil, ""
	}
	for group := range slices.Chunk(places, 1+(len(places)-1)/maxRenewalMarks) {
		marks = append(marks, group[0])
	}
	return marks, plural(len(places), "renewal")
}
