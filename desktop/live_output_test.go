package desktop_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/output"
)

// addPrinter adds a tool that prints args.size bytes each second, for args.seconds, and once more at its end.
func (r *rig) addPrinter() {
	type arguments struct {
		Seconds int `json:"seconds"`
		Size    int `json:"size"`
	}
	r.config.Tools = append(r.config.Tools, tool.Set{{Name: "print", ReadOnly: true, Run: func(_ context.Context, call tool.Call) tool.Result {
		var args arguments
		_ = call.Decode(&args)
		for range args.Seconds {
			_, _ = call.Stdout.Write(bytes.Repeat([]byte("x"), args.Size))
			time.Sleep(time.Second)
		}
		_, _ = io.WriteString(call.Stderr, "end")
		return tool.Result{Message: "printed"}
	}}})
}

func TestLiveOutput(t *testing.T) {
	scenario(t, "a quick call sends it with its report", func(r *rig) {
		r.addPrinter()
		r.start()
		c := r.offer("t.1", "print", `{}`)
		r.pass(time.Second)
		r.reported(c, onceward.StatusSuccess)
		assert.Equal(r, &api.OutputPiece{Chunks: []api.Printed{{Stream: api.Stderr, Text: "end"}}}, c.reports[0].Output)
		assert.Empty(r, r.requests["output"])
	})
	scenario(t, "losing it harms neither lease nor result, and the newest is kept", func(r *rig) {
		r.addPrinter()
		r.fail(errDown, "output")
		r.start()
		c := r.offer("t.1", "print", `{"seconds":100,"size":50000}`)
		r.pass(100 * time.Second)
		r.reported(c, onceward.StatusSuccess, "printed")
		assert.NotEmpty(r, r.requests["lease"])
		last, err := output.Parse(*c.reports[0].Output)
		require.NoError(r, err)
		assert.Positive(r, last.Start())
		assert.EqualValues(r, 100*50000+len("end"), last.End())
	})
	scenario(t, "it is the first to go from a report that is too large", func(r *rig) {
		r.addPrinter()
		r.fault = func(route string) (*http.Response, error) {
			if route == "complete" && len(r.requests[route]) == 1 {
				return answer(http.StatusRequestEntityTooLarge, nil), nil
			}
			return nil, nil
		}
		r.start()
		c := r.offer("t.1", "print", `{}`)
		r.reported(c, onceward.StatusSuccess)
		assert.Equal(r, "printed", c.reports[0].Message.String())
		assert.Nil(r, c.reports[0].Output)
	})
}
