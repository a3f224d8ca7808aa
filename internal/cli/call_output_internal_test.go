package cli

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/api"
)

func TestTheResultFinishesLiveOutput(t *testing.T) {
	cut := api.TerminalResult{Stdout: "abc" + api.GapNote(20) + "xyz", StdoutBytes: 26, Truncated: true}
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	for _, c := range []struct {
		live    string
		result  api.TerminalResult
		want    string
		isWhole bool
	}{
		{"", api.TerminalResult{Stdout: "abc", StdoutBytes: 3}, "abc", true},
		{"\xff", api.TerminalResult{Stdout: "\uFFFDb", StdoutBase64: []byte("\xffb"), StdoutBytes: 2}, "\xffb", true},
		{"a", cut, cut.Stdout, false},
		{"abcde", cut, "abcde" + api.GapNote(18) + "xyz", false},
		{alphabet[:24], cut, alphabet, true},
	} {
		var stdout bytes.Buffer
		printer := newOutputPrinter(&stdout, io.Discard)
		printer.print(api.OutputChunk{Printed: api.PrintedOf(api.Stdout, []byte(c.live))})
		assert.Equal(t, c.isWhole, printer.finish(c.result), c.live)
		assert.Equal(t, c.want, stdout.String())
	}
}
