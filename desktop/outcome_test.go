package desktop

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

func TestAToolsOwnDataSetsNoFlagAndIsKept(t *testing.T) {
	endings := map[tool.Ending]api.ReportFlags{
		tool.Succeeded: {}, tool.Failed: {}, tool.Unknown: {OutcomeUnknown: true, DoNotRetry: true},
	}
	for _, data := range []string{
		`{"notStarted":true,"reason":"out_of_time"}`, `{"n":9007199254740993,"NOTSTARTED":true}`, `{"not\u0053tarted":true}`,
		`{"notſtarted":true}`, `{"outcomeUnknown":false}`, `{"timedOut":true}`, `{"doNotRetry":true}`, `{"resultOmitted":true}`,
	} {
		for ending, want := range endings {
			reported := outcomeOf(tool.Result{Ending: ending, Data: api.JSON(data)}, nil, 0).report.Data
			var read struct {
				api.ReportFlags
				Result api.JSON
			}
			require.NoError(t, json.Unmarshal(reported, &read)) // this decoder ignores letter case
			assert.Equal(t, want, read.ReportFlags, data)
			assert.Equal(t, data, string(read.Result))
		}
	}
}

func TestOtherDataIsReportedAsItIs(t *testing.T) {
	for _, data := range []string{`{"nested":{"notStarted":true}}`, `["notStarted"]`, `{"reason":"a field of the tool's"}`, `null`} {
		assert.Equal(t, data, string(outcomeOf(tool.Result{Data: api.JSON(data)}, nil, 0).report.Data))
	}
}
