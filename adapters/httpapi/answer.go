package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/room"
)

// How many times over a result is in memory while its answer is made. MCP sends it twice, and escaped.
const routeCopies, mountedCopies = 4, 16

// answer writes a whole answer. If value cannot be encoded or there is no room for it, it fails and has written nothing.
func (a *API) answer(ctx context.Context, w http.ResponseWriter, status int, mediaType string, value any) error {
	body, err := api.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding a %T failed", value) // the library's words can quote content
	}
	if op, ok := w.(*operation); ok {
		op.status, op.unsent = status, body
		return nil
	}
	if err := room.Keep(ctx, len(body)); err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	_ = http.NewResponseController(w).SetWriteDeadline(a.deadlineFor(int64(len(body)))) // if it fails, so does the write
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if nobody is left to tell
	return nil
}
