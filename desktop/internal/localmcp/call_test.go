package localmcp

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/desktop/tool"
)

func TestOnlyACompleteResultIsSuccess(t *testing.T) {
	for body, want := range map[string]tool.Ending{
		`{"content":[]}`:                           tool.Succeeded,
		`{"resultType":"complete","content":[]}`:   tool.Succeeded,
		`{"resultType":"complete","isError":true}`: tool.Failed,
		`{"resultType":"input_required"}`:          tool.Failed,
		`{"resultType":"task","taskId":"1"}`:       tool.Unknown,
		`{"resultType":"Complete"}`:                tool.Unknown,
		`{"resultType":""}`:                        tool.Unknown,
		`{"resultType":1}`:                         tool.Unknown,
		`null`:                                     tool.Unknown,
		`[]`:                                       tool.Unknown,
	} {
		assert.Equal(t, want, (&instance{name: "web"}).resultOf(&jsonrpc.Response{Result: []byte(body)}).Ending, body)
	}
}
