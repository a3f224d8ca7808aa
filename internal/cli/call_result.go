package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// printResult prints what a settled call produced, and returns its outcome as an error unless it succeeded.
func (c *callCmd) printResult(stdio Stdio, printer *outputPrinter, call api.Call) (err error) {
	data := call.Settlement.Data
	if outcome := call.Settlement.Outcome; outcome == onceward.NotStarted || outcome == onceward.OutcomeUnknown {
		data = nil // it only repeats the outcome, for a model
	}
	if call.Resolution != nil {
		data = call.Resolution.Data
	}
	switch {
	case c.JSON:
		err = writeJSON(stdio.Out, call)
	case len(data) == 0:
	case call.Tool == onceward.TerminalTool:
		err = printStreams(stdio, printer, data)
	default:
		err = writeJSON(stdio.Out, data)
	}
	return errors.Join(outcomeOf(call), err)
}

// printStreams writes the very bytes that the command wrote, but for those that were printed live.
func printStreams(stdio Stdio, printer *outputPrinter, data api.JSON) error {
	var result api.TerminalResult
	if api.Unmarshal(data, &result) != nil {
		return writeJSON(stdio.Out, data) // another maker's desktop has a shape of its own
	}
	switch isWhole := printer.finish(result); {
	case printer.err != nil:
		return printer.err
	case !isWhole:
		stdio.notef("onceward: the command printed %d bytes, of which some are left out", result.StdoutBytes+result.StderrBytes)
	}
	return nil
}

func outcomeOf(call api.Call) error {
	switch settled := call.Settlement; settled.Outcome {
	case onceward.Succeeded:
		return nil
	case onceward.Failed:
		return errors.New(cmp.Or(settled.Message.String(), "the call failed"))
	case onceward.NotStarted:
		return exitError{exitNotStarted, errors.New(verdict(call))}
	default:
		return exitError{exitUnknown, errors.New(verdict(call))}
	}
}

// verdict tells a person how a call settled, and what was learnt later. The server's own messages address a model.
func verdict(call api.Call) string {
	settled := call.Settlement
	switch {
	case settled.Reason == onceward.RefusedByDevice:
		return fmt.Sprintf("call %s did not start (%s): %s", call.ID, settled.Reason, settled.Message)
	case settled.Outcome == onceward.NotStarted:
		return fmt.Sprintf("call %[1]s did not start (%[2]s); nothing ran. `onceward history %[1]s` tells more", call.ID, settled.Reason)
	case settled.Outcome != onceward.OutcomeUnknown:
		return fmt.Sprintf("call %s had already %s", call.ID, settled.Outcome)
	case call.Resolution == nil:
		return fmt.Sprintf("the outcome of call %s is unknown (%s); look at what it was meant to change before repeating it", call.ID, settled.Reason)
	default:
		return fmt.Sprintf("call %s was cut off (%s), and its runner then reported: %s", call.ID, settled.Reason, call.Resolution.Finding)
	}
}
