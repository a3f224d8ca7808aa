package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/oklog/ulid/v2"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/invariants"
	"github.com/onceward/onceward/projections/merkle"
)

// Verified says what a sound export holds.
type Verified struct {
	Scope  api.ExportScope `json:"scope"`
	Events int64           `json:"events"`
	// LogSize is the number of events that the export's Checkpoint covers.
	LogSize    int64  `json:"logSize"`
	Checkpoint string `json:"checkpoint"`
	// Content counts the payloads that matched their digests, and Erased those that are no longer kept.
	Content int64 `json:"content"`
	Erased  int64 `json:"erased"`
}

// Verify reads an export, and fails at the first thing wrong with it. Unless earlier
// is nil, the log must also be that tree with nothing but events added at its end.
func Verify(export io.Reader, key note.Verifier, earlier *tlog.Tree) (Verified, error) {
	return Read(export, key, earlier, nil)
}

// Visitor is given each event of an export, with the content that its line holds. Nothing is proven until Read has returned.
type Visitor func(e events.Event, content map[ulid.ULID][]byte)

// Read is Verify with a Visitor, which may be nil.
func Read(export io.Reader, key note.Verifier, earlier *tlog.Tree, visit Visitor) (Verified, error) {
	in := newLines(export)
	v := &verifier{visit: visit, key: key, earlier: earlier, erasures: erasureCheck{newErasures(), map[string]absence{}}}
	if err := v.begin(in.next()); err != nil {
		return Verified{}, cmp.Or(in.Err(), err)
	}
	for e := range in.entries(events.NewCodec(events.Catalogue())) {
		if err := v.take(e); err != nil {
			return Verified{}, fmt.Errorf("line %d: %w", e.number, err)
		}
	}
	switch {
	case in.Err() != nil:
		return Verified{}, fmt.Errorf("read on from line %d: %w", in.number, in.Err())
	case len(v.due) > 0:
		return Verified{}, fmt.Errorf("the export is cut off before the event at position %d", v.due[0].Position)
	case !v.ended:
		return Verified{}, fmt.Errorf("the export is cut off after position %d: its last batch is missing", v.reached)
	}
	// These come last, so that the events are known to be sound when one is reported.
	if err := cmp.Or(v.storeFault, v.erasures.result()); err != nil {
		return Verified{}, fmt.Errorf("the events are sound, but %w", err)
	}
	return v.Verified, nil
}

type verifier struct {
	Verified
	visit    Visitor
	key      note.Verifier
	earlier  *tlog.Tree
	tree     tlog.Tree
	chain    chain
	rules    *invariants.Checker
	erasures erasureCheck

	edge edge
	// due are the leaves of the present batch whose events have yet to come.
	due     []merkle.Leaf
	reached events.Position
	// chunksDue are the parts of the file that the last event added, and that have yet to come.
	chunksDue []events.Ref
	last      events.Event
	ended     bool
	// storeFault is the first damage that the server says it found outside the log.
	storeFault error
}

func (v *verifier) begin(text []byte) (err error) {
	var h header
	unreadable := json.Unmarshal(text, &h, json.RejectUnknownMembers(true))
	switch {
	case h.Format == formatName && h.Version > formatVersion:
		return fmt.Errorf("the export is in format %d, which is newer than this binary; upgrade onceward", h.Version)
	case unreadable != nil || h.Format != formatName:
		return errors.New("the first line is not the header that `onceward export` writes")
	}
	if v.tree, err = OpenCheckpoint(h.Checkpoint, v.key); err != nil {
		return err
	}
	if v.earlier != nil && v.earlier.N > v.tree.N {
		return fmt.Errorf("the log has %d events, but the earlier checkpoint has %d: the log was cut back, or this export is the older of the two", v.tree.N, v.earlier.N)
	}
	v.Verified, v.rules = Verified{Scope: h.Scope, LogSize: v.tree.N, Checkpoint: h.Checkpoint}, invariants.NewChecker(h.Scope)
	v.chain, err = newChain(h)
	return err
}

func (v *verifier) take(e *entry) error {
	switch {
	case e.malformed != nil:
		return fmt.Errorf("what follows position %d was changed or is cut off: %w", v.reached, e.malformed)
	case e.Chunk != nil:
		return v.takeChunk(*e.Chunk)
	case len(v.chunksDue) > 0:
		return fmt.Errorf("the event at position %d lacks a chunk of its file", v.reached)
	case e.Batch == nil:
		return v.takeEvent(e)
	case len(v.due) > 0:
		return v.missing()
	default:
		return v.takeBatch(e.Batch)
	}
}

func (v *verifier) missing() error {
	return fmt.Errorf("the event at position %d belongs here, and was dropped or moved", v.due[0].Position)
}

func (v *verifier) takeEvent(e *entry) error {
	if len(v.due) == 0 || e.leaf != v.due[0].Hash || e.Position != v.due[0].Position {
		return v.diagnose(e)
	}
	if e.unreadable != nil {
		return e.unreadable
	}
	var inline []events.Ref
	if v.last = e.event; v.Scope.Content {
		inline, v.chunksDue = refsOf(e.event.Data)
	}
	if err := v.takeContent(e.Content, inline); err != nil {
		return err
	}
	if err := v.rules.Check(e.event); err != nil {
		return fmt.Errorf("the event at position %d (%s in %s) is not legal: %w", e.Position, e.Type, e.Stream, err)
	}
	if v.visit != nil {
		content := map[ulid.ULID][]byte{}
		for _, a := range e.Content {
			if !a.Erased && !a.Lost {
				content[a.ID] = append([]byte(a.Text), a.Bytes...)
			}
		}
		v.visit(e.event, content)
	}
	v.due, v.reached = v.due[1:], e.Position
	v.Events++
	return nil
}

func (v *verifier) takeChunk(chunk attachment) error {
	if len(v.chunksDue) == 0 {
		return fmt.Errorf("a chunk after position %d belongs to no file: it was added or moved", v.reached)
	}
	due := v.chunksDue[:1]
	v.chunksDue = v.chunksDue[1:]
	return v.takeContent([]attachment{chunk}, due)
}

// takeContent checks and counts content of the last event.
func (v *verifier) takeContent(attached []attachment, refs []events.Ref) error {
	e := v.last
	if err := checkContent(attached, refs); err != nil {
		return fmt.Errorf("the event at position %d %w", e.Position, err)
	}
	for _, a := range attached {
		switch v.chain.addAbsence(a); {
		case a.Lost:
			v.storeFault = cmp.Or(v.storeFault, errLost(e.Position, v.rules.UserOf(e)))
		case a.Erased:
			v.Erased++
		default:
			v.Content++
		}
	}
	if v.Scope.Content && v.Scope.IsWhole() {
		v.erasures.take(e, attached, v.rules.UserOf(e))
	}
	return nil
}

// diagnose says why an event is not the one that is due.
func (v *verifier) diagnose(e *entry) error {
	if len(v.due) > 0 {
		renumbered := e.record()
		if renumbered.Position = v.due[0].Position; e.Position == renumbered.Position || merkle.LeafHash(renumbered) == v.due[0].Hash {
			return fmt.Errorf("the event at position %d was changed, or replaced by another", renumbered.Position)
		}
	}
	if slices.ContainsFunc(v.due, func(leaf merkle.Leaf) bool { return leaf.Hash == e.leaf }) {
		return v.missing()
	}
	return fmt.Errorf("the event at position %d does not belong after position %d: it was added or moved", e.Position, v.reached)
}

func (v *verifier) takeBatch(b *batch) error {
	if v.ended || !v.key.Verify(v.chain.addBatch(b), b.Signature) {
		return fmt.Errorf("the batch after position %d does not match its signature: it, the header, or what is marked erased was changed, or batches were dropped or moved", v.reached)
	}
	if len(b.Positions) != len(b.Indexes) || len(b.Hashes) != len(b.Indexes)*tlog.HashSize {
		return errMisshapen
	}
	if b.IndexFault != "" && v.storeFault == nil {
		v.storeFault = fmt.Errorf("the server's index of streams is damaged (%s): run `onceward projections rebuild index`", b.IndexFault)
	}
	proof := b.Proof
	for i, index := range b.Indexes {
		leaf := merkle.Leaf{Index: index, Position: b.Positions[i], Hash: tlog.Hash(b.Hashes[i*tlog.HashSize:])}
		if err := cmp.Or(v.skipTo(index, &proof), v.cover(0, leaf.Hash)); err != nil {
			return err
		}
		v.due = append(v.due, leaf)
	}
	if v.ended = b.Last; !v.ended {
		return nil
	}
	if err := v.skipTo(v.tree.N, &proof); err != nil {
		return err
	}
	if v.tree.N > 0 && v.edge.root() != v.tree.Hash {
		return errors.New("the events do not add up to the checkpoint's root hash")
	}
	return nil
}

var errMisshapen = errors.New("the batch is signed, but does not fit the tree")

// skipTo takes from proof the subtrees that are left out before index.
func (v *verifier) skipTo(index int64, proof *[]byte) error {
	if index < v.edge.size || index > v.tree.N || index > v.edge.size && v.Scope.IsWhole() {
		return errMisshapen
	}
	for level := range subtrees(v.edge.size, index, v.Scope.Extends) {
		if len(*proof) < tlog.HashSize {
			return errMisshapen
		}
		if err := v.cover(level, tlog.Hash(*proof)); err != nil {
			return err
		}
		*proof = (*proof)[tlog.HashSize:]
	}
	return nil
}

func (v *verifier) cover(level int, hash tlog.Hash) error {
	before := v.edge.size
	v.edge.add(level, hash)
	switch {
	case v.earlier == nil || before >= v.earlier.N || v.edge.size < v.earlier.N:
		return nil
	case v.edge.size > v.earlier.N:
		return errors.New("this partial export has no proof for the earlier checkpoint; export it again with --extends")
	case v.edge.root() != v.earlier.Hash:
		return fmt.Errorf("the log does not extend the earlier checkpoint: its first %d events were rewritten", v.earlier.N)
	default:
		return nil
	}
}

// edge is the right edge of a growing tree: the root of a whole subtree for each bit of its size.
type edge struct {
	size  int64
	roots []tlog.Hash
}

func (e *edge) add(level int, hash tlog.Hash) {
	for carry := e.size >> level; carry&1 == 1; carry >>= 1 {
		last := len(e.roots) - 1
		hash, e.roots = tlog.NodeHash(e.roots[last], hash), e.roots[:last]
	}
	e.size, e.roots = e.size+1<<level, append(e.roots, hash)
}

func (e *edge) root() tlog.Hash {
	root := e.roots[len(e.roots)-1]
	for _, left := range slices.Backward(e.roots[:len(e.roots)-1]) {
		root = tlog.NodeHash(left, root)
	}
	return root
}
