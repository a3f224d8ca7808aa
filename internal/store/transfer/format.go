// Package transfer copies a store into one file, and from that file into an
// empty store of any kind. It works through the store's contracts alone, in
// memory that does not grow with the store.
//
// The file holds the log, the payloads (still sealed) and the settings. It
// begins with the line "onceward backup 1". Frames follow, each a kind byte, a
// length as an unsigned varint, and that many bytes. The last frame is empty, and
// after it comes the SHA-256 of all before.
package transfer

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/internal/store/packed"
)

const (
	magic   = "onceward backup "
	version = "1"

	// maxFrame is well above the largest payload, and bounds what a damaged length can cost.
	maxFrame   = 64 << 20
	bufferSize = 1 << 16
)

// The kinds of frames. A text is its length as an unsigned varint, and its bytes.
const (
	eventFrame   = 'e' // the position as 8 bytes, big-endian; the packed event
	payloadFrame = 'p' // the id; the user and the stream as texts; the sealed bytes
	settingFrame = 's' // the name as a text; the value
	endFrame     = 'z'
)

// ErrDamaged marks a backup that was cut off or changed.
var ErrDamaged = errors.New("the backup is cut off or damaged: copy it again, or use another")

// encoder writes a backup.
type encoder struct {
	out *bufio.Writer
	sum hash.Hash
}

func newEncoder(w io.Writer) (*encoder, error) {
	e := &encoder{sum: sha256.New()}
	e.out = bufio.NewWriterSize(io.MultiWriter(w, e.sum), bufferSize)
	_, err := e.out.WriteString(magic + version + "\n")
	return e, err
}

func (e *encoder) frame(kind byte, head, rest []byte) error {
	size := len(head) + len(rest)
	if size > maxFrame {
		return fmt.Errorf("the store holds an item of %d bytes, and a backup's limit is %d", size, maxFrame)
	}
	start := binary.AppendUvarint(append(e.out.AvailableBuffer(), kind), uint64(size))
	if _, err := e.out.Write(append(start, head...)); err != nil {
		return err
	}
	_, err := e.out.Write(rest)
	return err
}

func (e *encoder) event(r *events.Record) error {
	return e.frame(eventFrame, binary.BigEndian.AppendUint64(nil, uint64(r.Position)), packed.Append(nil, r))
}

func (e *encoder) payload(p store.Payload) error {
	return e.frame(payloadFrame, appendText(appendText(p.ID.Bytes(), p.User), string(p.Stream)), p.Sealed)
}

func (e *encoder) setting(name string, value []byte) error {
	return e.frame(settingFrame, appendText(nil, name), value)
}

func (e *encoder) end() error {
	if err := e.frame(endFrame, nil, nil); err != nil {
		return err
	}
	if err := e.out.Flush(); err != nil {
		return err
	}
	if _, err := e.out.Write(e.sum.Sum(nil)); err != nil {
		return err
	}
	return e.out.Flush()
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// visitor is given the items of a backup, and may keep them.
type visitor struct {
	event   func(events.Record) error
	payload func(store.Payload) error
	setting func(name string, value []byte) error
}

// decode reads a whole backup and returns its checksum. Damage may show only at the end.
func decode(r io.Reader, v visitor) ([]byte, error) {
	in, sum := bufio.NewReaderSize(r, bufferSize), sha256.New()
	if err := readHeader(in, sum); err != nil {
		return nil, err
	}
	for {
		kind, body, err := readFrame(in, sum)
		if err != nil {
			return nil, err
		}
		if kind == endFrame {
			break
		}
		if err := v.visit(kind, body); err != nil {
			return nil, err
		}
	}
	rest, err := io.ReadAll(io.LimitReader(in, sha256.Size+1))
	if err == nil && !bytes.Equal(rest, sum.Sum(nil)) {
		return nil, ErrDamaged
	}
	return rest, err
}

func readHeader(in *bufio.Reader, sum hash.Hash) error {
	line, err := in.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	}
	sum.Write(line)
	found, ok := strings.CutPrefix(string(line), magic)
	switch {
	case !ok:
		return errors.New("this is not a file made by onceward backup: if it is compressed, unpack it first")
	case err != nil || strings.Trim(found, "0123456789") != "\n":
		return ErrDamaged
	case found != version+"\n":
		return fmt.Errorf("the backup has format %.10s, and this release reads format %s: upgrade Onceward", strings.TrimSpace(found), version)
	}
	return nil
}

func readFrame(in *bufio.Reader, sum hash.Hash) (kind byte, body []byte, err error) {
	start, err := in.Peek(1 + binary.MaxVarintLen32) // At least the checksum follows.
	if err != nil {
		return 0, nil, cutOff(err)
	}
	size, n := binary.Uvarint(start[1:])
	if n <= 0 || size > maxFrame {
		return 0, nil, ErrDamaged
	}
	frame := make([]byte, 1+n+int(size))
	if _, err := io.ReadFull(in, frame); err != nil {
		return 0, nil, cutOff(err)
	}
	sum.Write(frame)
	return frame[0], frame[1+n:], nil
}

func cutOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrDamaged
	}
	return err
}

func (v visitor) visit(kind byte, body []byte) error {
	const positionSize, idSize = 8, len(ulid.ULID{})
	switch {
	case kind == eventFrame && len(body) >= positionSize:
		if record, err := packed.Read(events.Position(binary.BigEndian.Uint64(body)), body[positionSize:]); err == nil {
			return v.event(record)
		}
	case kind == payloadFrame && len(body) >= idSize:
		user, rest, _ := cutText(body[idSize:])
		if stream, sealed, ok := cutText(rest); ok {
			return v.payload(store.Payload{ID: ulid.ULID(body), User: user, Stream: events.Stream(stream), Sealed: sealed})
		}
	case kind == settingFrame:
		if name, value, ok := cutText(body); ok {
			return v.setting(name, value)
		}
	}
	return ErrDamaged
}

// cutText undoes appendText. If it fails there is no rest.
func cutText(b []byte) (text string, rest []byte, ok bool) {
	size, n := binary.Uvarint(b)
	if n <= 0 || size > uint64(len(b)-n) {
		return "", nil, false
	}
	return string(b[n:][:size]), b[n:][size:], true
}
