package commands

import (
	"cmp"
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
)

const (
	// chunkBytes is the size of every chunk of a file but the last.
	chunkBytes = 1 << 20
	// chunksPerPut bounds one commit of chunks, for which the commands of other calls may have to wait.
	chunksPerPut = 2
)

// storeChunks reads a file of about size bytes into sealed chunks, and stores each
// while it reads the next. It returns those that are left to be stored with the
// event, so that a small file costs one commit.
func (u *upload) storeChunks(ctx context.Context, body io.Reader, size int64) (unstored []store.Payload, err error) {
	var puts errgroup.Group
	defer func() { err = cmp.Or(puts.Wait(), err) }()
	if size < 0 || size >= chunkBytes {
		size = chunkBytes - 1
	}
	salted, file := make([]byte, content.SaltSize+size+1), u.add.File // one byte more, to meet the end
	buffer := salted[content.SaltSize:]
	for {
		n, err := fill(buffer, body)
		if err != nil {
			return nil, err
		}
		if _, err := u.check(ctx, file.Size+int64(n)); err != nil {
			return nil, err
		}
		if n > 0 {
			ref, payload := u.calls.Vault.SealInPlace(u.place, salted[:content.SaltSize+n])
			file.Size, file.Chunks, unstored = file.Size+int64(n), append(file.Chunks, ref), append(unstored, payload)
		}
		if n < len(buffer) {
			return unstored, nil
		}
		if len(unstored) == chunksPerPut {
			if err := puts.Wait(); err != nil {
				return nil, err
			}
			puts.Go(u.putAhead(ctx, unstored))
			unstored = nil
		}
	}
}

// putAhead notes chunks as stored ahead of their event, and returns the write that stores them.
func (u *upload) putAhead(ctx context.Context, chunks []store.Payload) func() error {
	for i := range chunks {
		chunks[i].Stream, u.stored = events.Uploads.Stream(u.turnID), append(u.stored, chunks[i].ID)
	}
	// A write that was cancelled could still commit, after its chunks had been discarded.
	return func() error { return u.calls.Erasures.Payloads.Put(context.WithoutCancel(ctx), chunks) }
}

// fill reads until buffer is full or r has ended. Unlike io.ReadFull, it tells a body that was cut off from a short one.
func fill(buffer []byte, r io.Reader) (filled int, err error) {
	for n := 0; filled < len(buffer) && err == nil; filled += n {
		n, err = r.Read(buffer[filled:])
	}
	if err == io.EOF {
		err = nil
	}
	return filled, err
}
