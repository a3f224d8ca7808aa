package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// A stored journal has three parts:
//
//	header  "onceward-journal VERSION ROWS\n"
//	table   ROWS rows of finished calls, sorted by key, searched where they lie
//	log     frames of "CHECKSUM [entry, ...]\n", one for each commit
//
// Only the last frame can be torn by a crash, since each is durable before the next begins.
const (
	version      = 1
	headerFormat = "onceward-journal %04d %012d\n"
	headerSize   = int64(len("onceward-journal 0001 000000000000\n"))
	checksumSize = len("00000000 ")
	rowSize      = 16 + 16 + 8 + 4 + 1 + 4
)

// ErrDamaged marks a journal that was changed by something other than a crash.
var ErrDamaged = errors.New("the journal is damaged; move the state folder away to start afresh as a new device")

func readHeader(storage io.ReaderAt) (rows int64, err error) {
	var stored int
	header := make([]byte, headerSize)
	if n, err := storage.ReadAt(header, 0); n == 0 {
		return 0, err
	}
	_, err = fmt.Sscanf(string(header), "onceward-journal %d %d\n", &stored, &rows)
	switch {
	case stored > version:
		return 0, fmt.Errorf("the journal has version %d and this release reads up to %d; upgrade Onceward", stored, version)
	case err != nil || rows < 0:
		return 0, fmt.Errorf("no header: %w", ErrDamaged)
	}
	if _, err := storage.ReadAt(header[:1], logStart(rows)-1); err != nil {
		return 0, fmt.Errorf("the table is cut short: %w", ErrDamaged)
	}
	return rows, nil
}

func logStart(rows int64) int64 { return headerSize + rows*rowSize }

func encodeFrame(entries []Entry) ([]byte, error) {
	body, err := api.Marshal(entries)
	if err != nil {
		return nil, err
	}
	frame := appendChecksum(make([]byte, 0, checksumSize+len(body)+1), body)
	return append(append(frame, body...), '\n'), nil
}

func appendChecksum(to, body []byte) []byte {
	return fmt.Appendf(to, "%08x ", crc32.ChecksumIEEE(body))
}

func decodeFrame(frame []byte) (entries []Entry, whole bool) {
	if len(frame) <= checksumSize || frame[len(frame)-1] != '\n' {
		return nil, false
	}
	body := frame[checksumSize : len(frame)-1]
	whole = bytes.HasPrefix(frame, appendChecksum(nil, body)) && api.Unmarshal(body, &entries) == nil
	return entries, whole
}

// readLog applies every whole frame from start on, and returns where they end.
func readLog(storage io.ReaderAt, start int64, apply func(Entry)) (end int64, err error) {
	frames := bufio.NewReader(io.NewSectionReader(storage, start, math.MaxInt64-start))
	end, torn := start, false
	for {
		frame, err := frames.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		entries, whole := decodeFrame(frame)
		switch {
		case len(frame) == 0:
			return end, nil
		case torn:
			return 0, fmt.Errorf("bad record at byte %d: %w", end, ErrDamaged)
		case !whole:
			torn = true
			continue
		}
		for _, entry := range entries {
			apply(entry)
		}
		end += int64(len(frame))
	}
}

// key stands for a call's id in the table.
type key [16]byte

func keyOf(id string) key {
	sum := sha256.Sum256([]byte(id))
	return key(sum[:])
}

// row is a finished call: key, token, fingerprint, seconds since the epoch, ending, checksum.
type row [rowSize]byte

func rowOf(entry Entry) row {
	k := keyOf(entry.ID)
	b := append(append(k[:], entry.Token[:]...), entry.Fingerprint[:]...)
	b = append(binary.BigEndian.AppendUint32(b, uint32(entry.At/1000)), byte(entry.Ending))
	return row(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

func (r *row) key() key { return key(r[:16]) }

func (r *row) compare(k key) int { return bytes.Compare(r[:16], k[:]) }

func (r *row) at() onceward.Instant { return onceward.Instant(binary.BigEndian.Uint32(r[40:])) * 1000 }

func (r *row) entry(id string) Entry {
	return Entry{ID: id, Stage: Finished, At: r.at(), Token: Token(r[16:]), Fingerprint: Fingerprint(r[32:]), Ending: Ending(r[44])}
}

func (r *row) read(from io.Reader) error {
	if _, err := io.ReadFull(from, r[:]); err != nil {
		return err
	}
	if binary.BigEndian.Uint32(r[45:]) != crc32.ChecksumIEEE(r[:45]) {
		return fmt.Errorf("bad row in the table: %w", ErrDamaged)
	}
	return nil
}
