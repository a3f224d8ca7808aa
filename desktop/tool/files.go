package tool

import (
	"context"
	"io"

	"github.com/onceward/onceward/api"
)

// Files uploads files to the server, where they are listed under the call that is running. It is safe for concurrent use.
//
// A path is relative, with forward slashes. Uploading the same thing under the same path again
// stores nothing more. A call has at most onceward.MaxFilesPerCall of them, with onceward.MaxFileBytesPerCall in all.
// An upload is repeated through an outage, until ctx ends.
type Files interface {
	// AddFile uploads the first size bytes of content, which it may read more than once.
	AddFile(ctx context.Context, path string, content io.ReaderAt, size int64) (api.CallFile, error)
	// AddFolder records a folder. Only one that holds no upload needs it.
	AddFolder(ctx context.Context, path string) (api.CallFile, error)
}
