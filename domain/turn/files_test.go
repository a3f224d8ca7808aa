package turn_test

import (
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
)

func TestAFileIsAdded(t *testing.T) {
	file := func(name int, size int64) *events.CallFileAdded {
		return &events.CallFileAdded{OfCall: k, Name: events.Hash{byte(name), byte(name >> 8)}, Size: size}
	}
	adding := func(file *events.CallFileAdded) turn.AddFile {
		return turn.AddFile{Runner: laptop, Token: token, File: file}
	}
	after := func(data ...events.Data) []events.Data {
		return append(these(opened, submitted, offered, claimed), data...)
	}
	full := after()
	for name := range onceward.MaxFilesPerCall {
		full = append(full, file(name+2, 0))
	}
	small, nearlyAll := file(1, 10), file(2, onceward.MaxFileBytesPerCall-10)
	check(t, map[string]spec{
		"to a running call":       {given: after(), when: adding(small), then: these(small)},
		"once":                    {given: after(small), when: adding(small)},
		"up to the last byte":     {given: after(nearlyAll), when: adding(small), then: these(small)},
		"not past it":             {given: after(nearlyAll), when: adding(file(1, 11)), refused: onceward.CodeTooLarge},
		"not past the last entry": {given: full, when: adding(small), refused: onceward.CodeLimitReached},
		"not before the claim":    {given: these(opened, submitted, offered), when: adding(small), refused: onceward.CodeLeaseLost},
		"not under another token": {given: after(), when: turn.AddFile{Runner: laptop, File: small}, refused: onceward.CodeLeaseLost},
		"not by another runner":   {given: after(), when: turn.AddFile{Token: token, File: small}, refused: onceward.CodeLeaseLost},
		"not after a Stop":        {given: after(settled(onceward.OutcomeUnknown, onceward.Stopped)), when: adding(small), refused: onceward.CodeLeaseLost},
		"not after the lease": {
			given: after(), after: lease, when: adding(small), refused: onceward.CodeLeaseLost,
			then: these(&events.CallLapsed{OfCall: k}, settled(onceward.OutcomeUnknown, onceward.LeaseLapsed)),
		},
	})
}
