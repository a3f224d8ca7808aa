package localmcp

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyMessagesWithinTheLimitPass(t *testing.T) {
	const next = `{"jsonrpc":"2.0","id":8,"result":{}}` + "\n"
	const refusal = `{"jsonrpc":"2.0","id":7,"error":{"code":-41300,"message":"the reply is over the limit of 16 MiB"}}` + "\n"
	bulk := `{"id":1,"a":[{"b":"\"}]\\"}],"text":"` + strings.Repeat("x", maxMessage+100_000) + `"}`
	longest := strings.Repeat(" ", maxMessage-len(next)) + next
	for name, c := range map[string]struct{ line, want string }{
		"the id first":       {`{"jsonrpc":"2.0","id":7,"result":` + bulk + "}\n", refusal},
		"the id last":        {`{"result":` + bulk + `,"jsonrpc":"2.0","id":7}` + "\r\n", refusal},
		"a notification":     {`{"jsonrpc":"2.0","method":"log","params":` + bulk + "}\n", ""},
		"at the limit":       {longest, next},
		"a long debug line":  {strings.Repeat("x", maxMessage+1) + "\n", ""},
		"a banner":           {"Server v1 ready\n\n", ""},
		"a log in JSON":      {`{"level":"info","id":7}` + "\n[1]\n42\nnull\n", ""},
		"a message and more": {strings.TrimSpace(next) + " sent\n", ""},
		"a byte order mark":  {"\ufeff" + strings.TrimSpace(next) + " \r\n", next},
	} {
		got, err := io.ReadAll(newMessages(io.NopCloser(strings.NewReader(c.line+next)), io.Discard))
		require.NoError(t, err, name)
		assert.True(t, string(got) == c.want+next, "%s: %.200s", name, got)
	}
}
