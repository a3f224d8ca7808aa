package desktop

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/tool"
)

// These end the messages that a model reads.
const (
	nothingRan = "Nothing ran, so nothing has changed."
	mayHaveRun = "It may have had some or all of its effect. Do not retry it; look at what it did first."
)

var (
	errRestarted = errors.New("the desktop was interrupted before it began")
	errIDReused  = errors.New("this computer has already run a different call with the same id; use a new turn or key")
)

// tooLate is the wait after which a call had too little of its budget left.
type tooLate onceward.Millis

func (w tooLate) Error() string {
	return fmt.Sprintf("it waited %s on the computer, which left too little of its time", onceward.Millis(w).Duration())
}

// outcome is a report that has no token yet, and the little of it that outlasts its delivery.
type outcome struct {
	ending journal.Ending
	report api.Report
	// lastOutput is live output that is yet to be sent, or nil.
	lastOutput *api.OutputPiece
}

func (o outcome) onto(entry journal.Entry) journal.Entry {
	o.report.Confined = entry.Confined && o.ending != journal.NeverStarted
	entry.Stage, entry.Ending, entry.Report = journal.Ended, o.ending, &o.report
	return entry
}

// newOutcome adds to flags those that ending calls for.
func newOutcome(ending journal.Ending, message string, data api.JSON, flags api.ReportFlags) outcome {
	status := onceward.StatusError
	switch ending {
	case journal.Succeeded:
		status = onceward.StatusSuccess
	case journal.Failed:
	case journal.NeverStarted:
		flags.NotStarted, flags.Reason = true, cmp.Or(flags.Reason, onceward.RefusedByDevice)
	case journal.TimedOut:
		flags.TimedOut, flags.DoNotRetry = true, true
	default:
		flags.OutcomeUnknown, flags.DoNotRetry = true, true
	}
	message, _ = api.CutUnits(message, onceward.MaxMessageUnits)
	return outcome{ending: ending, report: api.Report{Status: status, Message: api.TextOf(message), Data: withFlags(data, flags)}}
}

// withFlags adds flags to compact JSON. A value that is not an object goes under "result".
func withFlags(data api.JSON, flags api.ReportFlags) api.JSON {
	if flags == (api.ReportFlags{}) {
		return data
	}
	added, _ := api.Marshal(flags) // a plain struct
	switch open := bytes.TrimSuffix(added, []byte("}")); {
	case len(data) == 0 || string(data) == "{}":
		return added
	case data[0] == '{':
		return slices.Concat(open, []byte(","), data[1:])
	default:
		return slices.Concat(open, []byte(`,"result":`), data, []byte("}"))
	}
}

// hasFlagKey reports whether a tool's own data has a key that a reader of the report could take
// for one of api.ReportFlags. Some decoders ignore letter case. A success has no reason to mistake.
func hasFlagKey(data api.JSON, ending tool.Ending) bool {
	var members map[string]api.JSON
	if data[0] != '{' || api.Unmarshal(data, &members) != nil {
		return data[0] == '{'
	}
	for field := range reflect.TypeFor[api.ReportFlags]().Fields() {
		flag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for key := range members {
			if strings.EqualFold(key, flag) && (flag != "reason" || ending != tool.Succeeded) {
				return true
			}
		}
	}
	return false
}

func notStarted(why error) outcome {
	var flags api.ReportFlags
	if _, late := errors.AsType[tooLate](why); late {
		flags.Reason = onceward.OutOfTime
	}
	message := strings.TrimSuffix(fmt.Sprint(why), ".")
	return newOutcome(journal.NeverStarted, "The call did not start: "+message+". "+nothingRan, nil, flags)
}

// outcomeOf words a tool's result. cause is why its context ended, if it did.
func outcomeOf(result tool.Result, cause error, ranFor time.Duration) outcome {
	var data api.JSON
	var flags api.ReportFlags
	if result.Data != nil {
		var err error
		if data, err = api.Marshal(result.Data); err != nil {
			data, flags.ResultOmitted = nil, true
			result.Message += " " + dataOmitted
		} else if hasFlagKey(data, result.Ending) {
			data = slices.Concat([]byte(`{"result":`), data, []byte("}"))
		}
	}
	ending, message := journal.Interrupted, result.Message+" "+mayHaveRun
	_, outOfTime := errors.AsType[tool.OutOfTime](cause)
	switch {
	case result.Ending == tool.NotStarted:
		return notStarted(errors.New(result.Message))
	case result.Ending == tool.Succeeded:
		ending, message = journal.Succeeded, result.Message
	case result.Ending == tool.Failed:
		ending, message = journal.Failed, result.Message
	case result.Ending == tool.CutShort && outOfTime:
		ending, message = journal.TimedOut, fmt.Sprintf("The call ran out of time and was stopped after %s. %s", ranFor, strings.TrimSpace(message))
	case result.Ending == tool.CutShort && cause != nil:
		message = fmt.Sprintf("The call was cut short because %s. %s", cause, strings.TrimSpace(message))
	}
	o := newOutcome(ending, strings.TrimSpace(message), data, flags)
	if len(data) > onceward.MaxBodyBytes {
		o.report = shortened(o.report, ending, onceward.MaxBodyBytes)
	}
	if ending == journal.Interrupted && errors.Is(cause, errStopped) {
		o.report.Status = onceward.StatusCancelled
	}
	return o
}

// concluded returns the entry of a call that nobody is running, with the report that the journal can vouch for.
func concluded(entry journal.Entry) journal.Entry {
	switch {
	case entry.Stage == journal.Ended:
		return entry
	case entry.Stage == journal.Started:
		const message = "The desktop crashed while the call was running, and its commands were killed. " + mayHaveRun
		return newOutcome(journal.Interrupted, message, nil, api.ReportFlags{}).onto(entry)
	case entry.Stage == journal.Claiming, entry.Ending == journal.NeverStarted:
		return notStarted(errRestarted).onto(entry)
	default:
		message := fmt.Sprintf("This computer ran the call before (%s) and did not run it again. Its output is no longer kept.", entry.Ending)
		return newOutcome(entry.Ending, message, nil, api.ReportFlags{ResultOmitted: true}).onto(entry)
	}
}

// unmatched is what is true of a call that was claimed and not run, and that may or
// may not be the earlier call of the same id, which had the given ending.
func unmatched(earlier journal.Ending) outcome {
	if earlier == journal.NeverStarted {
		return notStarted(errRestarted)
	}
	message := fmt.Sprintf("This computer ran a call with this id before (%s), and ran nothing this time. It cannot tell whether that was the same call. ", earlier)
	return newOutcome(journal.Interrupted, message+mayHaveRun, nil, api.ReportFlags{})
}
