package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// Upload adds a file or a folder to a call that the device is running. content is nil
// for a folder. It is read again for each attempt, and a repeat stores nothing more.
func (d *Device) Upload(ctx context.Context, callID, executionToken string, upload api.Upload, content *io.SectionReader) (api.CallFile, error) {
	if err := upload.Check(); err != nil { // the two parts that it is sent in could hide a fault
		return api.CallFile{}, refusedUnsent(http.StatusBadRequest, err)
	}
	source, below, _ := strings.Cut(upload.Path, "/")
	query := where("deviceId", d.id, "toolCallId", callID, "kind", string(upload.Kind), "sourceName", source, "relativePath", below)
	return send[api.CallFile](ctx, d.link, putFile("/api/desktop/tool/import", query, executionToken, content))
}

// Upload is [Device.Upload] for a call that the backend is running.
func (b *Backend) Upload(ctx context.Context, id, executionToken string, upload api.Upload, content *io.SectionReader) (api.CallFile, error) {
	query := where("path", upload.Path, "kind", string(upload.Kind))
	return send[api.CallFile](ctx, b.link, putFile(at("/v1/calls/", id, "/files"), query, executionToken, content))
}

// Files lists the files and folders that a call has uploaded so far.
func (b *Backend) Files(ctx context.Context, id string) iter.Seq2[api.CallFile, error] {
	return pages[api.CallFile](ctx, b.link, at("/v1/calls/", id, "/files"), nil)
}

// Download writes the bytes of one of a call's [Backend.Files] to w, and fails unless
// they have the file's SHA-256. It is not repeated if it fails.
func (b *Backend) Download(ctx context.Context, id string, file api.CallFile, w io.Writer) error {
	body, err := b.link.stream(ctx, get(at(at("/v1/calls/", id, "/files/"), file.ID, ""), nil))
	if err != nil {
		return err
	}
	defer body.Close()
	digest := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, digest), body); err != nil {
		return fmt.Errorf("the download is incomplete: %w", err)
	}
	if hex.EncodeToString(digest.Sum(nil)) != file.SHA256 {
		return errors.New("the download does not have the file's SHA-256")
	}
	return nil
}

// fileBody is the body of an upload.
type fileBody struct {
	executionToken string
	content        *io.SectionReader
}

func putFile(path string, query url.Values, executionToken string, content *io.SectionReader) request {
	if content == nil {
		content = io.NewSectionReader(strings.NewReader(""), 0, 0)
	}
	return request{method: http.MethodPut, path: path, query: query, file: &fileBody{executionToken, content}}
}

// size is 0 for a request that uploads nothing.
func (f *fileBody) size() int64 {
	if f == nil {
		return 0
	}
	return f.content.Size()
}

// attachTo makes the file the body of req.
func (f *fileBody) attachTo(req *http.Request) {
	// A server that refuses a longer body unread resets the connection, which would read as a lost reply.
	const askFirstAbove = 256 << 10
	req.Header.Set(api.ExecutionTokenHeader, f.executionToken)
	req.Header.Set("Content-Type", "application/octet-stream")
	if f.size() > askFirstAbove {
		req.Header.Set("Expect", "100-continue")
	}
	if req.ContentLength = f.size(); req.ContentLength > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(&fileReader{content: f.content}), nil }
		req.Body, _ = req.GetBody() // it never fails
	}
}

// fileReader reads content from its start. Its errors are final: no further attempt would mend them.
type fileReader struct {
	content *io.SectionReader
	offset  int64
}

func (r *fileReader) Read(p []byte) (int, error) {
	n, err := r.content.ReadAt(p, r.offset)
	switch r.offset += int64(n); {
	case err == nil || r.offset == r.content.Size():
		return n, err
	case errors.Is(err, io.EOF):
		err = errors.New("it became shorter")
	}
	return n, refusedUnsent(http.StatusBadRequest, onceward.Refuse(onceward.CodeInvalid, "cannot read the file: %v", err))
}

// refusedUnsent returns a refusal as the server would have answered it.
func refusedUnsent(status int, refusal error) *Error {
	return &Error{Status: status, Refusal: onceward.Refusal{Code: onceward.CodeOf(refusal), Message: refusal.Error()}}
}
