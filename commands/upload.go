package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
)

// FileUpload is a runner's request to add a file or a folder to its call.
type FileUpload struct {
	api.Upload
	ExecutionToken string
	// Size is how many bytes Body is said to have, or -1 if that is not known.
	Size int64
	Body io.Reader
}

var (
	errFileDiffers   = onceward.Refuse(onceward.CodeMismatch, "the call has uploaded something else under this path")
	errFolderHasBody = onceward.Refuse(onceward.CodeInvalid, "a folder has no bytes; send no body")
	errUploadTooSlow = onceward.Refuse(onceward.CodeTooLarge, "the upload is over the limit of %s", onceward.MaxUploadTime.Duration())
)

// Upload adds a file or a folder to a running call. It stores the bytes as they
// arrive, and then one event that points to them. A path that the call has already is only compared.
func (c *Calls) Upload(ctx context.Context, who access.Caller, id string, request FileUpload) (api.CallFile, error) {
	if err := cmp.Or(request.Check(), checkUnits("executionToken", request.ExecutionToken, 1, maxTokenUnits)); err != nil {
		return api.CallFile{}, err
	}
	call, turnID, err := c.loadForRunner(ctx, who, id)
	if err != nil {
		return api.CallFile{}, err
	}
	u := &upload{
		calls: c, who: who, turnID: turnID, place: content.OfCall(turnID, call.Turn, call.Key), began: c.Clock.Now(),
		add: turn.AddFile{
			Runner: turn.Runner(who.Device), Token: hashOf(request.ExecutionToken),
			File: &events.CallFileAdded{OfCall: call.OfCall, Name: c.Vault.Hash("file\x00" + id + "\x00" + request.Path)},
		},
	}
	file, err := u.run(ctx, request)
	if !u.mayBeCommitted {
		failed := c.Erasures.discard(context.WithoutCancel(ctx), call, u.stored)
		err = cmp.Or(err, failed)
	}
	return file, err
}

// upload is one request to add a file.
type upload struct {
	calls  *Calls
	who    access.Caller
	turnID string
	place  content.Place
	began  onceward.Instant
	// add has the file as far as it has been read.
	add turn.AddFile
	// stored are the chunks that were sent to the store ahead of the event.
	stored []ulid.ULID
	// mayBeCommitted is set unless it is certain that no event points to them.
	mayBeCommitted bool
}

func (u *upload) run(ctx context.Context, request FileUpload) (api.CallFile, error) {
	known, err := u.check(ctx, request.Size)
	if err != nil {
		return api.CallFile{}, err
	}
	entry, digest := queries.FileEntry{Upload: request.Upload}, sha256.New()
	var withEvent []store.Payload
	switch {
	case request.Kind == api.UploadFolder:
		if n, failed := io.Copy(io.Discard, io.LimitReader(request.Body, 1)); failed != nil || n > 0 {
			err = cmp.Or(failed, errFolderHasBody)
		}
	case known != nil:
		_, err = io.Copy(digest, io.LimitReader(request.Body, known.Size+1))
	default:
		withEvent, err = u.storeChunks(ctx, io.TeeReader(request.Body, digest), request.Size)
	}
	if request.Kind == api.UploadFile {
		entry.SHA256 = hex.EncodeToString(digest.Sum(nil))
	}
	if err == nil && known == nil {
		known, err = u.commit(ctx, entry, withEvent)
	}
	if err != nil {
		return api.CallFile{}, err
	}
	file, err := u.calls.Read.ShowFile(ctx, u.place, known)
	switch {
	case err != nil:
		return api.CallFile{}, err
	case file.Erased: // an erasure has stopped the call meanwhile
		return api.CallFile{}, turn.ErrLeaseLost
	case file.Kind != entry.Kind || file.SHA256 != entry.SHA256:
		return api.CallFile{}, errFileDiffers
	}
	return file, nil
}

// check refuses a file of that size if its event would be refused now, so that no more
// of it is read in vain. It returns the file that the call has under the same path, if any.
func (u *upload) check(ctx context.Context, size int64) (*events.CallFileAdded, error) {
	state, err := u.calls.Turns.Streams.Load(ctx, u.turnID)
	if err != nil {
		return nil, err
	}
	file, trial, now := *u.add.File, u.add, u.calls.Clock.Now()
	file.Size, trial.File = size, &file
	if now.Sub(u.began) > onceward.MaxUploadTime { // the sweep of orphans must not meet a chunk whose event is still to come
		return nil, errUploadTooSlow
	}
	_, err = state.Decide(trial, turn.Situation{Timing: u.calls.Turns.Timing, Now: now})
	return state.Files(file.Key).Named(file.Name), err
}

// commit returns the file that stands under the path: this one, unless a concurrent upload came first.
func (u *upload) commit(ctx context.Context, entry queries.FileEntry, payloads []store.Payload) (*events.CallFileAdded, error) {
	encoded, err := api.Marshal(entry)
	if err != nil {
		return nil, err
	}
	file := u.add.File
	ref, payload := u.calls.Vault.Seal(u.place, encoded)
	file.Entry = ref
	// If the runner could cancel this, its leaving would hide whether the chunks are needed.
	result, err := u.calls.Turns.execute(context.WithoutCancel(ctx), u.who, u.turnID, turnCommand{Command: u.add, cause: "upload", content: append(payloads, payload)})
	standing := result.State.Files(file.Key).Named(file.Name)
	u.mayBeCommitted = standing != nil && standing.Entry == ref || err != nil && onceward.CodeOf(err) == ""
	return standing, err
}

// discard deletes the chunks of an upload that got no event. An erasure may have passed
// before they were stored, so they are then scrubbed too. If this fails, the sweep of orphans finds them.
func (x *Erasures) discard(ctx context.Context, call *turn.Call, chunks []ulid.ULID) error {
	if len(chunks) == 0 {
		return nil
	}
	if err := x.Payloads.Delete(ctx, chunks); err != nil {
		return err
	}
	e, err := x.Streams.Load(ctx, erasure.Of(call.Turn.User))
	if err != nil || !e.Covers(call.SubmittedAt) {
		return err
	}
	return x.scrubber.scrub(ctx, x.Payloads)
}
