package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/history"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/merkle"
)

// Exporter makes checkpoints and exports of one store.
type Exporter struct {
	// Reader has the log, as of now.
	Reader      history.Reader
	Projections *projections.Set
	Vault       *content.Vault
	Signer      Signer
}

// Checkpoint signs the tree over every event that has been acknowledged.
func (x *Exporter) Checkpoint(ctx context.Context, who access.Caller) (api.Checkpoint, error) {
	_, signed, err := x.open(ctx, who)
	return api.Checkpoint{Note: signed, PublicKey: x.Signer.PublicKey}, err
}

func (x *Exporter) open(ctx context.Context, who access.Caller) (tree *merkle.Tree, checkpoint string, err error) {
	if err := who.May(access.Audit); err != nil {
		return nil, "", err
	}
	if tree, err = merkle.Open(ctx, x.Projections); err != nil {
		return nil, "", err
	}
	root, err := tree.Root(ctx)
	if err != nil {
		return nil, "", err
	}
	checkpoint, err = x.Signer.checkpoint(root)
	return tree, checkpoint, err
}

// Export writes the events of a scope, as far as the present checkpoint. It calls
// begin for the destination once the request can no longer be refused.
func (x *Exporter) Export(ctx context.Context, who access.Caller, scope api.ExportScope, begin func() io.Writer) error {
	tree, checkpoint, err := x.open(ctx, who)
	if err != nil {
		return err
	}
	w := &writer{Exporter: x, tree: tree, scope: scope, erasures: newErasures(), signedErasures: newErasures(), erasuresRead: map[events.Stream]int64{}}
	writeEvents, err := w.choose(ctx)
	if err != nil {
		return err
	}
	h := header{Format: formatName, Version: formatVersion, Scope: scope, Checkpoint: checkpoint}
	if w.chain, err = newChain(h); err != nil {
		return onceward.Refuse(onceward.CodeInvalid, "the period is out of range")
	}
	w.out = bufio.NewWriterSize(begin(), 64<<10)
	if err := w.put(&h); err != nil {
		return err
	}
	last := &batch{Last: true}
	parts, partsCtx := errgroup.WithContext(ctx)
	parts.Go(func() error { return writeEvents(partsCtx) })
	if scope.IsWhole() {
		parts.Go(func() (err error) {
			last.IndexFault, err = x.Projections.IndexFault(partsCtx, tree.End)
			return err
		})
	}
	if err := parts.Wait(); err != nil {
		return err
	}
	if err := w.putBatch(ctx, last, nil); err != nil {
		return err
	}
	return w.out.Flush()
}

type writer struct {
	*Exporter
	tree  *merkle.Tree
	scope api.ExportScope
	out   *bufio.Writer
	chain chain
	// covered is how many leaves the batches so far account for.
	covered int64

	// erasures has the erasure streams as far as the versions in erasuresRead, and
	// signedErasures those of their events that the checkpoint covers.
	erasures, signedErasures *erasures
	erasuresRead             map[events.Stream]int64
	// opening is that of the last turn that lacked content.
	opening events.Event
}

// writeAll lists the tree's leaves, not those of the events that it finds, so
// that an event which was changed in the store, or removed from it, is named.
func (w *writer) writeAll(ctx context.Context) error {
	var after events.Position
	for w.covered < w.tree.Size {
		leaves := make([]merkle.Leaf, min(batchSize, w.tree.Size-w.covered))
		for i := range leaves {
			var err error
			if leaves[i], err = w.tree.Leaf(ctx, w.covered+int64(i)); err != nil {
				return err
			}
		}
		if err := w.putBatch(ctx, &batch{}, leaves); err != nil {
			return err
		}
		until := leaves[len(leaves)-1].Position
		if err := w.scan(ctx, after, until, func(r events.Record) error { return w.putEvent(ctx, r) }); err != nil {
			return err
		}
		after = until
	}
	return nil
}

// writeSome writes records, which are in log order, as one batch.
func (w *writer) writeSome(ctx context.Context, records []events.Record) error {
	var leaves []merkle.Leaf
	for _, r := range records {
		if leaf, found, err := w.tree.Find(ctx, r.Position); err != nil {
			return err
		} else if found {
			leaves = append(leaves, leaf)
		}
	}
	err := w.putBatch(ctx, &batch{}, leaves)
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.putEvent(ctx, records[i])
	}
	return err
}

func (w *writer) scan(ctx context.Context, after, until events.Position, visit func(events.Record) error) error {
	for after < until {
		page, err := w.Reader.Log.ReadAll(ctx, after, batchSize)
		if err != nil {
			return err
		}
		if len(page) == 0 { // a store that is read by ranges gives nothing within a hole
			after += batchSize
		}
		for _, r := range page {
			if after = r.Position; after > until {
				return nil
			}
			if err := visit(r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) putBatch(ctx context.Context, b *batch, leaves []merkle.Leaf) (err error) {
	for _, leaf := range leaves {
		if err := w.prove(ctx, b, leaf.Index); err != nil {
			return err
		}
		b.Indexes, b.Positions, b.Hashes = append(b.Indexes, leaf.Index), append(b.Positions, leaf.Position), append(b.Hashes, leaf.Hash[:]...)
		w.covered++
	}
	if b.Last {
		if err := w.prove(ctx, b, w.tree.Size); err != nil {
			return err
		}
	}
	if b.Signature, err = w.Signer.Sign(w.chain.addBatch(b)); err != nil {
		return err
	}
	return w.put(&line{Batch: b})
}

// prove covers the leaves that are left out before index.
func (w *writer) prove(ctx context.Context, b *batch, index int64) error {
	for level, n := range subtrees(w.covered, index, w.scope.Extends) {
		hash, err := w.tree.Subtree(ctx, level, n)
		if err != nil {
			return err
		}
		b.Proof = append(b.Proof, hash[:]...)
	}
	w.covered = index
	return nil
}

func (w *writer) putEvent(ctx context.Context, r events.Record) error {
	l := lineOf(r)
	if !w.scope.Content {
		return w.putLine(r, &l)
	}
	e, err := w.Reader.Codec.Decode(r)
	if err != nil {
		return err
	}
	inline, chunks := refsOf(e.Data)
	for _, ref := range inline {
		attached, err := w.attachmentOf(ctx, e, ref)
		if err != nil {
			return err
		}
		l.Content = append(l.Content, attached)
	}
	if err := w.putLine(r, &l); err != nil {
		return err
	}
	for _, ref := range chunks {
		chunk, err := w.attachmentOf(ctx, e, ref)
		if err != nil {
			return err
		}
		if err := w.putLine(r, &line{Chunk: &chunk}); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) attachmentOf(ctx context.Context, e events.Event, ref events.Ref) (attachment, error) {
	salted, err := w.Vault.OpenOf(ctx, e, ref)
	switch {
	case errors.Is(err, content.ErrErased):
		absent, err := w.accountFor(ctx, e, ref)
		w.chain.addAbsence(absent)
		return absent, err
	case err != nil:
		return attachment{}, err
	case utf8.Valid(salted[content.SaltSize:]):
		return attachment{ID: ref.ID, Salt: salted[:content.SaltSize], Text: string(salted[content.SaltSize:])}, nil
	default:
		return attachment{ID: ref.ID, Salt: salted[:content.SaltSize], Bytes: salted[content.SaltSize:]}, nil
	}
}

func (w *writer) putLine(r events.Record, l *line) error {
	if err := w.put(l); err != nil {
		return fmt.Errorf("export the event at position %d: %w", r.Position, err)
	}
	return nil
}

func (w *writer) put(value any) error {
	encoded, err := api.Marshal(value)
	if err == nil {
		_, err = w.out.Write(append(encoded, '\n'))
	}
	return err
}
