package queries

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/quota"
)

// FileEntry is the content of a file's event, but for the file's bytes.
type FileEntry struct {
	api.Upload
	SHA256 string `json:"sha256,omitzero"`
}

var (
	errNoFile     = onceward.Refuse(onceward.CodeNotFound, "no such file")
	errFileErased = onceward.Refuse(onceward.CodeNotFound, "the file was erased")
)

// Files lists what a call has uploaded, in the order in which it arrived. The cursor counts the entries before the page.
func (c *Calls) Files(ctx context.Context, who access.Caller, id string, paging api.Paging) (page api.Page[api.CallFile], err error) {
	size, err := paging.Size()
	if err != nil {
		return page, err
	}
	files, place, err := c.loadFiles(ctx, who, id)
	if err != nil {
		return page, err
	}
	first, err := strconv.Atoi(cmp.Or(paging.Cursor, "0"))
	if err != nil || first < 0 || first > len(files) {
		return page, onceward.Refuse(onceward.CodeInvalid, "cursor must be the nextCursor of the page before")
	}
	if first+size < len(files) {
		files, page.NextCursor = files[:first+size], strconv.Itoa(first+size)
	}
	for _, file := range files[first:] {
		shown, err := c.ShowFile(ctx, place, file)
		if err != nil {
			return api.Page[api.CallFile]{}, err
		}
		page.Items = append(page.Items, shown)
	}
	return page, nil
}

// Download is a file that is ready to be sent.
type Download struct {
	api.CallFile
	// WriteTo sends the file's bytes, holding one chunk in memory at a time. Call it once.
	WriteTo func(io.Writer) error
}

// Download opens a call's file. It reads the first chunk already: content is
// erased oldest first, so a file that is partly gone is refused here, before an answer has begun.
func (c *Calls) Download(ctx context.Context, who access.Caller, id, fileID string, share *quota.Share) (Download, error) {
	files, place, err := c.loadFiles(ctx, who, id)
	if err != nil {
		return Download{}, err
	}
	i := slices.IndexFunc(files, func(file *events.CallFileAdded) bool { return file.Entry.ID.String() == fileID })
	if i < 0 {
		return Download{}, errNoFile
	}
	chunks := files[i].Chunks
	shown, err := c.ShowFile(ctx, place, files[i])
	switch {
	case err != nil:
		return Download{}, err
	case shown.Erased:
		return Download{}, errFileErased
	case shown.Kind == api.UploadFolder:
		return Download{}, onceward.Refuse(onceward.CodeInvalid, "it is a folder; download the files in it")
	case len(chunks) == 0:
		return Download{shown, func(io.Writer) error { return nil }}, nil
	}
	if err := share.ReserveToSend(2 * chunks[0].Size); err != nil { // sealed, and open
		return Download{}, err
	}
	open := func(ref events.Ref) ([]byte, error) {
		chunk, err := c.Vault.Open(ctx, place, ref)
		if errors.Is(err, content.ErrErased) {
			return nil, errFileErased
		}
		return chunk, err
	}
	chunk, err := open(chunks[0])
	return Download{shown, func(w io.Writer) (err error) {
		for _, next := range chunks[1:] {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
			if chunk, err = open(next); err != nil {
				return err
			}
		}
		_, err = w.Write(chunk)
		return err
	}}, err
}

func (c *Calls) loadFiles(ctx context.Context, who access.Caller, id string) ([]*events.CallFileAdded, content.Place, error) {
	if err := who.May(access.Read); err != nil {
		return nil, content.Place{}, err
	}
	call, turnID, err := c.LoadCall(ctx, who, id)
	if err != nil {
		return nil, content.Place{}, err
	}
	t, err := c.Turns.Load(ctx, turnID)
	return t.Files(call.Key).Added, content.OfCall(turnID, call.Turn, call.Key), err
}

// ShowFile joins a file's event with its entry.
func (c *Calls) ShowFile(ctx context.Context, place content.Place, file *events.CallFileAdded) (api.CallFile, error) {
	shown := api.CallFile{ID: file.Entry.ID.String(), Size: file.Size}
	stored, err := content.UnlessErased(c.Vault.Open(ctx, place, file.Entry))
	if shown.Erased = stored == nil; shown.Erased {
		return shown, err
	}
	var entry FileEntry
	err = api.Unmarshal(stored, &entry)
	shown.Name, shown.Path, shown.Kind, shown.SHA256 = path.Base(entry.Path), entry.Path, entry.Kind, entry.SHA256
	return shown, err
}
