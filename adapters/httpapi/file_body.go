package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
)

const (
	// maxLargeFiles bounds the uploads of more than smallBody that a node takes at a time. Each holds about 5 MiB.
	maxLargeFiles = 64
	// fileStretch is how many bytes of a file have one deadline.
	fileStretch = 1 << 20
)

// fileBody returns the request's body, however long it is, for as long as it keeps coming and its credential stands.
func (r *request) fileBody() io.Reader {
	if op, multiplexed := r.w.(*operation); multiplexed {
		return bytes.NewReader(op.requestBody)
	}
	return &fileReader{request: r}
}

type fileReader struct {
	*request
	// untilDeadline is how many bytes are left of the present stretch.
	untilDeadline int
}

func (f *fileReader) Read(p []byte) (int, error) {
	if f.untilDeadline <= 0 {
		f.untilDeadline = fileStretch
		_ = http.NewResponseController(f.w).SetReadDeadline(f.api.deadlineFor(fileStretch)) // unsupported only in tests
	}
	n, err := f.http.Body.Read(p)
	if f.untilDeadline -= n; err != nil && !errors.Is(err, io.EOF) {
		return n, bodyFailure(f.http, err)
	}
	return n, cmp.Or(f.api.auth.Recheck(f.caller), err)
}
