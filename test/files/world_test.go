package files_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/servertest"
)

const user = "ada"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is a server, and a running call of a device that the test drives.
type world struct {
	*testing.T
	*servertest.Server
	device      servertest.Device
	call, token string
}

func start(t *testing.T, options ...servertest.Option) world {
	w := world{T: t, Server: servertest.Start(t, options...)}
	w.device = w.Device(t, user, api.Tool{Name: api.ImportFilesTool})
	must(w.Admin.OpenTurn(t.Context(), "t", api.OpenTurn{User: user, DeviceID: w.device.ID}))
	w.call = must(w.Admin.Submit(t.Context(), "t", api.Submit{Tool: api.ImportFilesTool}, 0)).ID
	w.token = must(w.device.Claim(t.Context(), w.call, api.Claim{})).ExecutionToken
	return w
}

// noise returns the same bytes for the same size.
func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{byte(size)}).Read(data))
	return data
}

func (w world) upload(path string, data []byte) (api.CallFile, error) {
	return w.device.Upload(w.Context(), w.call, w.token, api.Upload{Path: path, Kind: api.UploadFile}, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// put uploads as another program's desktop would. query adds to the device and the call.
func (w world) put(query string, body io.Reader) (status int, answer string) {
	address := fmt.Sprintf("%s/api/desktop/tool/import?deviceId=%s&toolCallId=%s&%s", w.URL, w.device.ID, w.call, query)
	request := must(http.NewRequestWithContext(w.Context(), http.MethodPut, address, body))
	request.AddCookie(&http.Cookie{Name: "better-auth.session_token", Value: w.device.Session.Token})
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

// beginUpload returns once chunks of an unfinished upload are stored. The status follows the end of its body.
func (w world) beginUpload() (body *io.PipeWriter, status <-chan int) {
	reader, body := io.Pipe()
	answered := make(chan int, 1)
	go func() {
		status, _ := w.put("kind=file&sourceName=slow&executionToken="+w.token, reader)
		answered <- status
	}()
	must(body.Write(noise(5 << 20)))
	w.eventually(func() bool { return w.chunksAhead() > 0 })
	return body, answered
}

func (w world) files() []api.CallFile {
	return must(client.Collect(w.Admin.Files(w.Context(), w.call)))
}

func (w world) download(file api.CallFile) []byte {
	var got bytes.Buffer
	require.NoError(w, w.Admin.Download(w.Context(), w.call, file, &got))
	return got.Bytes()
}

func (w world) payloads() []store.Payload {
	return must(w.Store.Payloads.List(w.Context(), user, ulid.Zero, 1000))
}

func (w world) chunksAhead() int {
	return len(slices.DeleteFunc(w.payloads(), func(p store.Payload) bool { return p.Stream != events.Uploads.Stream("t") }))
}

func (w world) eventually(holds func() bool) {
	require.Eventually(w, holds, time.Minute, 5*time.Millisecond)
}

func (w world) erase() {
	must(w.Admin.Erase(w.Context(), user))
	w.eventually(func() bool { return !must(w.Admin.Erasure(w.Context(), user)).FinishedAt.IsZero() })
}

func (w world) export() string {
	stream := must(w.Admin.Export(w.Context(), api.ExportScope{Content: true}))
	defer stream.Close()
	return string(must(io.ReadAll(stream)))
}

func (w world) verify(exported string) (export.Verified, error) {
	key := must(export.ParsePublicKey(must(w.Admin.Checkpoint(w.Context())).PublicKey))
	return export.Verify(strings.NewReader(exported), key, nil)
}
