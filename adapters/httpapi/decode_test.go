package httpapi

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestDecodeNamesTheFaultAndQuotesNoContent(t *testing.T) {
	for body, want := range map[string]string{
		``:                                 "must be a JSON object",
		`null`:                             "must be a JSON object",
		`["secret"]`:                       "must be a JSON object",
		`{"key":"a"} secret`:               "not valid JSON near byte 12",
		`{"args":{"secret":secret}}`:       "not valid JSON",
		`{"key":"a","key":"b"}`:            "duplicate key near byte 11",
		`{"args":{"secret":1,"secret":2}}`: "duplicate key",
		`{"Key":"secret"}`:                 `unknown field "Key"`,
		`{"key":["secret"]}`:               `field "key" must be a string`,
		`{"timeoutMs":1.5}`:                `field "timeoutMs" must be a whole number`,
		`{"approval":"secret"}`:            `field "approval" must be true or false`,
		`{"args":` + nested(20_000) + `}`:  "the limit is 256 levels",
	} {
		err := decode([]byte(body), new(api.Submit), strict, false)
		require.Equal(t, onceward.CodeInvalid, onceward.CodeOf(err), want)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestOnlyAResultsDataIsExemptFromStrictness(t *testing.T) {
	var report api.Report
	require.NoError(t, decode([]byte(`{"data":{"a":1,"a":2},"status":"error"}`), &report, strict, true))
	require.Equal(t, api.Report{Status: onceward.StatusError, Data: api.JSON(`{"a":1,"a":2}`)}, report)

	for _, body := range []string{
		`{"data":{"a":1,"a":2},"status":"error","status":"success"}`,
		`{"data":{"a":1,"a":2},"data":{}}`,
		`{"data":{"a":1,"a":2},"other":1}`,
		`{"detached":{"executionId":"a","executionId":"b"}}`,
	} {
		require.Error(t, decode([]byte(body), new(api.Report), strict, true), body)
	}
}

func TestDataPastTheLibrarysDepthKeepsItsFlagsAndStaysTooDeep(t *testing.T) {
	var report api.Report
	body := `{"message":"\"[[","data":{"deep":` + nested(50_000) + `,"notStarted":true},"status":"error"}`
	require.NoError(t, decode([]byte(body), &report, strict, true))
	require.Equal(t, onceward.StatusError, report.Status)
	require.Contains(t, string(report.Data), `"notStarted":true`)
	require.ErrorContains(t, api.CheckNesting("data", report.Data), "too deep")
}

// FuzzDecode checks that any JSON at all is accepted as a result's data, and that no body draws more than a refusal.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"a":1,"a":2}`, `"\ud800]"`, "\"\xff\\\\\"", `{"data":{"data":[]}}`, nested(300), `{"a":1,"a":` + nested(300) + `}`, `}{`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := decode(data, new(api.Report), strict, true); err != nil {
			require.Equal(t, onceward.CodeInvalid, onceward.CodeOf(err))
		}
		if !jsontext.Value(data).IsValid(api.Verbatim) {
			return
		}
		var report api.Report
		require.NoError(t, decode([]byte(`{"data":`+string(data)+`,"status":"success"}`), &report, strict, true))
		require.Equal(t, onceward.StatusSuccess, report.Status)
		if api.CheckNesting("data", data) == nil {
			require.Equal(t, strings.Trim(string(data), " \t\r\n"), string(report.Data))
		} else {
			require.Error(t, api.CheckNesting("data", report.Data))
		}
	})
}
