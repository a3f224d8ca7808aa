package desktop

import (
	"context"
	"io"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
)

// parallelUploads leaves half of the server's limit for attempts that were abandoned, and that it still counts.
const parallelUploads = onceward.MaxUploads / 2

// callFiles implements tool.Files for a call that this desktop holds.
type callFiles struct {
	executor *Executor
	entry    journal.Entry
}

func (f callFiles) AddFile(ctx context.Context, path string, content io.ReaderAt, size int64) (api.CallFile, error) {
	return f.upload(ctx, api.Upload{Path: path, Kind: api.UploadFile}, io.NewSectionReader(content, 0, max(size, 0)))
}

func (f callFiles) AddFolder(ctx context.Context, path string) (api.CallFile, error) {
	return f.upload(ctx, api.Upload{Path: path, Kind: api.UploadFolder}, nil)
}

func (f callFiles) upload(ctx context.Context, upload api.Upload, content *io.SectionReader) (api.CallFile, error) {
	e := f.executor
	place := e.uploadQueue.join()
	defer place.leave()
	if err := place.wait(ctx); err != nil {
		return api.CallFile{}, err
	}
	return persist(ctx, e, func(ctx context.Context) (api.CallFile, error) {
		return e.device.Upload(ctx, f.entry.ID, f.entry.Token.String(), upload, content)
	})
}
