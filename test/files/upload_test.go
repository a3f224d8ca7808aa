package files_test

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/servertest"
)

func TestFilesComeBackAsTheyWereSentAndAreStoredOnce(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		w := start(t, on)
		var sent []api.CallFile
		for _, size := range []int{0, 1, 1<<20 - 1, 1 << 20, 2 << 20, 5<<20 + 1} {
			path := fmt.Sprintf("out/é %d", size)
			file := must(w.upload(path, noise(size)))
			stored := w.payloads()
			assert.Equal(t, file, must(w.upload(path, noise(size))))
			_, err := w.upload(path, append(noise(size), 0))
			assert.Equal(t, onceward.CodeMismatch, onceward.CodeOf(err))
			assert.Equal(t, stored, w.payloads())
			assert.True(t, bytes.Equal(noise(size), w.download(file)), path)
			sent = append(sent, file)
		}
		assert.Equal(t, sent, w.files())
	})
}

func TestConcurrentUploadsOfOnePathKeepOne(t *testing.T) {
	w := start(t)
	body, status := w.beginUpload()
	first := must(w.upload("slow", noise(5<<20)))
	require.NoError(t, body.Close())
	assert.Equal(t, http.StatusOK, <-status)
	assert.Equal(t, []api.CallFile{first}, w.files())
	assert.Equal(t, 4, w.chunksAhead())
}

func TestTheRouteOfAnotherDesktop(t *testing.T) {
	w := start(t)
	token := "&executionToken=" + w.token
	status, answer := w.put("kind=directory&sourceName=Reports&relativePath="+token, nil)
	require.Equal(t, http.StatusOK, status, answer)
	assert.Regexp(t, `"id":"\w+","name":"Reports"`, answer)
	status, answer = w.put("kind=file&sourceName=Reports&relativePath=q1%2F%3Cb%3E%22%0A.html"+token, strings.NewReader("<b>"))
	require.Equal(t, http.StatusOK, status, answer)

	for query, want := range map[string]int{
		"kind=file&sourceName=.." + token:                           400,
		"kind=file&sourceName=%2Fetc" + token:                       400,
		"kind=file&sourceName=a&relativePath=..%2Fb" + token:        400,
		"kind=file&sourceName=a&relativePath=b%2F%2Fc" + token:      400,
		"kind=file&sourceName=a&relativePath=." + token:             400,
		"kind=file&sourceName=a%00" + token:                         400,
		"kind=file&sourceName=a%FF" + token:                         400,
		"kind=file&sourceName=" + strings.Repeat("a", 4097) + token: 400,
		"kind=link&sourceName=a" + token:                            400,
		"kind=directory&sourceName=a" + token:                       400,
		"kind=file&sourceName=Reports" + token:                      409,
		"kind=file&sourceName=a&executionToken=another":             410,
	} {
		status, answer := w.put(query, strings.NewReader("x"))
		assert.Equal(t, want, status, "%.80s: %s", query, answer)
	}
	files := w.files()
	require.Len(t, files, 2)

	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, w.URL+"/v1/calls/"+w.call+"/files/"+files[1].ID, nil))
	request.Header.Set("Authorization", "Bearer "+w.AdminKey)
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	disposition, parameters, err := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	require.NoError(t, err)
	assert.Equal(t, []string{"attachment", "<b>\"\n.html", "application/octet-stream"}, []string{disposition, parameters["filename"], response.Header.Get("Content-Type")})

	stranger := w.Client(t, must(w.Admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAgent, User: user})).Secret)
	assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(stranger.Download(t.Context(), w.call, files[1], io.Discard)))
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	w := start(t)
	must(w.upload("first", []byte("x")))
	unreadable := io.NewSectionReader(strings.NewReader(""), 0, onceward.MaxFileBytesPerCall)
	_, err := w.device.Upload(t.Context(), w.call, w.token, api.Upload{Path: "second", Kind: api.UploadFile}, unreadable)
	assert.ErrorContains(t, err, "limit of 256 MiB")

	_, err = w.device.Upload(t.Context(), w.call, w.token, api.Upload{Path: "third", Kind: api.UploadFile}, io.NewSectionReader(strings.NewReader("x"), 0, 2))
	assert.EqualError(t, err, "cannot read the file: it became shorter")
	assert.Len(t, w.files(), 1)
}

func TestAnUploadThatDoesNotFinishLeavesNothing(t *testing.T) {
	for name, end := range map[string]func(world, *io.PipeWriter){
		"cut off": func(_ world, body *io.PipeWriter) { body.CloseWithError(io.ErrClosedPipe) },
		"stopped": func(w world, body *io.PipeWriter) { must(w.Admin.StopCall(w.Context(), w.call)); _ = body.Close() },
		"erased": func(w world, body *io.PipeWriter) {
			w.erase()
			_, _ = body.Write(noise(3 << 20)) // the server may have hung up
			_ = body.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			body, status := w.beginUpload()
			end(w, body)
			assert.NotEqual(t, http.StatusOK, <-status)
			w.eventually(func() bool { return w.chunksAhead() == 0 })
			assert.Empty(t, w.files())
		})
	}
}

func TestTheSweepTakesOnlyChunksWithoutAnEvent(t *testing.T) {
	w := start(t)
	must(w.upload("kept", noise(3<<20)))
	kept := w.payloads()
	leftByACrash := store.Payload{ID: ulid.Make(), User: user, Stream: events.Uploads.Stream("t"), Sealed: []byte("x")}
	require.NoError(t, w.Store.Payloads.Put(t.Context(), []store.Payload{leftByACrash}))
	require.NoError(t, w.Broker.Retention.SweepOrphans(t.Context(), w.Broker.Clock.Now().Add(onceward.Hour)))
	assert.Equal(t, kept, w.payloads())
}

func TestFilesAreExportedAndErased(t *testing.T) {
	w := start(t)
	file := must(w.upload("private-name", noise(2<<20+5)))
	exported := w.export()
	assert.Equal(t, int64(len(w.payloads())), must(w.verify(exported)).Content)

	lines := strings.SplitAfter(exported, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, `{"chunk"`) })
	for fault, tampered := range map[string][]string{
		"has content that was changed": slices.Concat(lines[:first], lines[first+1:]),
		"lacks a chunk":                slices.Concat(lines[:first+2], lines[first+3:]),
		"belongs to no file":           slices.Concat(lines[:first+3], lines[first+2:]),
	} {
		_, err := w.verify(strings.Join(tampered, ""))
		assert.ErrorContains(t, err, fault)
	}

	stored := len(w.payloads())
	w.erase()
	assert.Empty(t, w.payloads())
	assert.Equal(t, []api.CallFile{{ID: file.ID, Size: file.Size, Erased: true}}, w.files())
	assert.ErrorContains(t, w.Admin.Download(t.Context(), w.call, file, io.Discard), "erased")
	exported = w.export()
	assert.Equal(t, int64(stored), must(w.verify(exported)).Erased)
	assert.NotContains(t, exported, "private-name")
}

func TestABackupHasTheFiles(t *testing.T) {
	w := start(t)
	file := must(w.upload("kept", noise(3<<20)))
	backup, restored := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	w.command(0, "backup", "--data", w.Config.Data, backup)
	require.NoError(t, os.WriteFile(filepath.Join(restored, "seal.key"), must(os.ReadFile(filepath.Join(w.Config.Data, "seal.key"))), 0o600))
	w.command(0, "restore", "--data", restored, backup)
	w.Admin = servertest.Start(t, servertest.On(server.StorageConfig{Data: restored})).Client(t, w.AdminKey)
	assert.True(t, bytes.Equal(noise(3<<20), w.download(file)))
}
