package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
)

func TestSharingALargeDocumentChangesNoValue(t *testing.T) {
	values := rapid.SampledFrom([]string{`null`, `1.50`, `"\ud800"`, `{ "a" : [1, 2], "a": 0 }`, `[]`, "\"\xff\"", `{"cut`})
	spaces := rapid.SampledFrom([]string{"", " ", "\r\n\t"})
	rapid.Check(t, func(t *rapid.T) {
		document := fmt.Appendf(nil, `{"message":%q,"data":%s%s%[2]s}`, strings.Repeat("x", 1<<16), spaces.Draw(t, "space"), values.Draw(t, "data"))
		var copied, shared api.Report
		err := api.UnmarshalShared(document, &shared, api.Verbatim)
		require.Equal(t, api.Unmarshal(document, &copied) == nil, err == nil)
		if err == nil {
			require.Equal(t, copied, shared)
			require.Len(t, shared.Data, cap(shared.Data), "an append must not write over the document")
		}
	})
}
