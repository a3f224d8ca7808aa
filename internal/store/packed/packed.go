// Package packed turns an event's envelope and body into one string of bytes,
// and back. SQL stores and backups keep events in this form, because a driver
// spends more on each column than on the bytes in it.
//
// Format 1 is, in order: the byte 1; the 16 bytes of the id; as unsigned
// varints the version, schema and time and the lengths of stream, type, actor,
// cause and trace; those five strings; and the JSON, to the end.
package packed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

const (
	format = 1
	idEnd  = 1 + len(ulid.ULID{})
)

var errDamaged = errors.New("it is damaged: restore the store from a backup")

// Append adds the packed form of r to dst. It leaves out r.Position.
func Append(dst []byte, r *events.Record) []byte {
	texts := [...]string{string(r.Stream), r.Type, r.Actor, r.Cause, r.Trace}
	const usualNumbers = 20
	dst = slices.Grow(dst, idEnd+usualNumbers+len(r.Stream)+len(r.Type)+len(r.Actor)+len(r.Cause)+len(r.Trace)+len(r.JSON))
	dst = append(append(dst, format), r.ID[:]...)
	for _, n := range [...]int64{r.Version, int64(r.Schema), int64(r.Time)} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	for _, text := range texts {
		dst = binary.AppendUvarint(dst, uint64(len(text)))
	}
	for _, text := range texts {
		dst = append(dst, text...)
	}
	return append(dst, r.JSON...)
}

// Read undoes Append for the event at a position. The record's JSON is part of b.
func Read(position events.Position, b []byte) (events.Record, error) {
	r := events.Record{Position: position}
	if err := read(&r, b); err != nil {
		return events.Record{}, fmt.Errorf("cannot read the event at position %d: %w", position, err)
	}
	return r, nil
}

func read(r *events.Record, b []byte) error {
	if len(b) < idEnd {
		return errDamaged
	}
	if b[0] != format {
		return fmt.Errorf("it has format %d, and this release reads format %d: upgrade Onceward", b[0], format)
	}
	r.ID, b = ulid.ULID(b[1:idEnd]), b[idEnd:]

	var numbers [8]uint64
	for i := range numbers {
		n, size := binary.Uvarint(b)
		if size <= 0 {
			return errDamaged
		}
		numbers[i], b = n, b[size:]
	}
	r.Version, r.Schema, r.Time = int64(numbers[0]), int(numbers[1]), onceward.Instant(numbers[2])

	var ends [5]uint64
	var end uint64
	for i, length := range numbers[3:] {
		if length > uint64(len(b))-end {
			return errDamaged
		}
		end += length
		ends[i] = end
	}
	texts := string(b[:end]) // one allocation for all five
	r.Stream, r.Type = events.Stream(texts[:ends[0]]), texts[ends[0]:ends[1]]
	r.Actor, r.Cause, r.Trace = texts[ends[1]:ends[2]], texts[ends[2]:ends[3]], texts[ends[3]:]
	r.JSON = b[end:len(b):len(b)]
	return nil
}
