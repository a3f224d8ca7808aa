package desktop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

func TestAShortenedReportKeepsItsFlagsAndIsMarkedOnce(t *testing.T) {
	output := "first" + strings.Repeat("\n", 8<<20) + "last"
	result := tool.Result{Ending: tool.CutShort, Data: api.TerminalResult{ExitCode: 7, Stdout: output}}
	o := outcomeOf(result, errStopped, 0)
	o.report.LeftRunning = true
	report := shortened(o.report, o.ending, 1<<20)

	encoded, err := api.Marshal(report)
	require.NoError(t, err)
	assert.InDelta(t, 1<<20-reportOverhead/2, len(encoded), reportOverhead/2)
	assert.Equal(t, onceward.StatusCancelled, report.Status)
	assert.True(t, report.LeftRunning)
	assert.Equal(t, 1, strings.Count(string(encoded), dataShortened))
	assert.Equal(t, 1, strings.Count(string(encoded), "resultShortened"))
	var data struct {
		api.ReportFlags
		api.TerminalResult
	}
	require.NoError(t, api.Unmarshal(report.Data, &data))
	assert.Equal(t, api.ReportFlags{OutcomeUnknown: true, DoNotRetry: true, ResultShortened: true}, data.ReportFlags)
	assert.True(t, data.ExitCode == 7 && data.Truncated)
	assert.True(t, strings.HasPrefix(data.Stdout, "first") && strings.HasSuffix(data.Stdout, "last"))

	bare := shortened(o.report, o.ending, 10)
	assert.JSONEq(t, `{"outcomeUnknown":true,"doNotRetry":true,"resultOmitted":true}`, string(bare.Data))
	assert.True(t, bare.LeftRunning)
}
