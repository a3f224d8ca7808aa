package live

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// Checkpoint returns the whole view, as JSON in gzip. Equal views give equal bytes. The view is
// locked only while its tables are copied, not while they are encoded.
func (v *View) Checkpoint() (store.Checkpoint, error) {
	v.mu.RLock()
	position, copied := v.position, v.clone()
	v.mu.RUnlock()
	// Uncompressed, a large view would keep the disk from the log's commits for too long.
	var state bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&state, gzip.BestSpeed) // it fails only for an unknown level
	packer.Comment = label(Version, position)
	err := errors.Join(json.MarshalWrite(yielding{packer}, copied, json.Deterministic(true)), packer.Close())
	return store.Checkpoint{Name: Name, Version: Version, Position: position, State: state.Bytes()}, err
}

// label repeats, inside a checkpoint's state, what the store keeps beside it. Gzip's checksum
// covers the rest. A position that was changed would otherwise skip events, or apply them twice.
func label(version int, position events.Position) string {
	return fmt.Sprintf("version %d at position %d", version, position)
}

// yielding lets deadlines and requests run between writes. Encoding a large view
// would otherwise keep a core from them for whole time slices.
type yielding struct{ io.Writer }

func (w yielding) Write(p []byte) (int, error) {
	runtime.Gosched()
	return w.Writer.Write(p)
}

// Restore replaces all that the view holds by a checkpoint of the present Version.
func (v *View) Restore(checkpoint store.Checkpoint) error {
	var saved tables
	unpacker, err := gzip.NewReader(bytes.NewReader(checkpoint.State))
	if want := label(Version, checkpoint.Position); err == nil && unpacker.Comment != want {
		err = fmt.Errorf("it is stored as %q, but holds %q", want, unpacker.Comment)
	}
	if err == nil {
		err = json.UnmarshalRead(unpacker, &saved)
	}
	if err != nil {
		return fmt.Errorf("read the checkpoint of %s: %w", Name, err)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.reset(checkpoint.Position)
	maps.Copy(v.Keys, saved.Keys)
	putEach(saved.Sessions, v.putSession)
	maps.Copy(v.FormerDevices, saved.FormerDevices)
	putEach(saved.RevokedSessions, v.barSession)
	putEach(saved.RevokedKeys, v.barKey)
	putEach(saved.SignIns, v.putSignIn)
	putEach(saved.Pairings, v.putPairing)
	putEach(saved.Devices, v.putDevice)
	maps.Copy(v.ErasedDevices, saved.ErasedDevices)
	putEach(saved.Turns, v.putTurn)
	putEach(saved.IdleAt, v.setIdleAt)
	putEach(saved.Slots, v.putSlot)
	putEach(saved.Erasures, v.putErasure)
	for _, grant := range saved.Grants {
		v.putGrant(grant)
	}
	for _, call := range saved.Calls {
		v.putCall(nil, call)
	}
	v.reviewLines()
	return nil
}

// measure returns how many events the view has applied, and how many things it holds.
func (v *View) measure() (applied, size int) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.applied, len(v.Keys) + len(v.Sessions) + len(v.SignIns) + len(v.Pairings) + len(v.Devices) + len(v.Grants) + len(v.Turns) + len(v.Calls) + len(v.Slots)
}

func putEach[V any](table map[string]V, put func(id string, value V)) {
	for id, value := range table {
		put(id, value)
	}
}
