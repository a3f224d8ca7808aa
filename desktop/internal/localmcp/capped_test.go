package localmcp

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyLinesPastTheLimitAreReplaced(t *testing.T) {
	const next = `{"jsonrpc":"2.0","id":8,"result":{}}` + "\n"
	const refusal = `{"jsonrpc":"2.0","id":7,"error":{"code":-41300,"message":"the reply is over the limit of 16 MiB"}}` + "\n"
	bulk := `{"id":1,"a":[{"b":"\"}]\\"}],"text":"` + strings.Repeat("x", maxMessage+100_000) + `"}`
	longest := strings.Repeat(" ", maxMessage-len(next)) + next
	for name, c := range map[string]struct{ line, want string }{
		"the id first":   {`{"jsonrpc":"2.0","id":7,"result":` + bulk + "}\n", refusal},
		"the id last":    {`{"result":` + bulk + `,"jsonrpc":"2.0","id":7}` + "\r\n", refusal},
		"a notification": {`{"jsonrpc":"2.0","method":"log","params":` + bulk + "}\n", ""},
		"at the limit":   {longest, longest},
	} {
		got, err := io.ReadAll(newCapped(io.NopCloser(strings.NewReader(c.line + next))))
		require.NoError(t, err, name)
		assert.True(t, string(got) == c.want+next, "%s: %.200s", name, got)
	}
	_, err := io.ReadAll(newCapped(io.NopCloser(strings.NewReader(strings.Repeat("x", maxMessage+1)))))
	assert.ErrorContains(t, err, "not a message")
}
