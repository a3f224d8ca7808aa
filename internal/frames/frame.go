// Package frames carries many requests and their answers on one WebSocket, as
// docs/connection.md describes. The client and the server both speak through it.
package frames

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Where the connection is opened, and the name that gives the version of its framing.
const (
	Path        = "/v1/connection"
	Subprotocol = "onceward.v1"
)

const (
	// MaxBody is the most body in one frame. A larger request goes as plain
	// HTTP, and a larger answer in parts, so that neither holds up a renewal.
	MaxBody = 64 << 10
	// MaxLine is the longest Line of a request.
	MaxLine = 4 << 10

	headerSize = 9
	statusSize = 4
)

// Kind says what a frame is.
type Kind uint8

// A client sends Request and Cancel. The server ends each request with one
// Answer, after any number of Parts, or else with Declined.
const (
	Request  Kind = 1
	Cancel   Kind = 2
	Answer   Kind = 3
	Part     Kind = 4
	Declined Kind = 5 // not carried out: send it as plain HTTP
)

// ErrMalformed is returned for bytes that are not a frame.
var ErrMalformed = errors.New("malformed frame")

// Frame is one unit of the connection. ID, which the client picks, ties it to a request.
type Frame struct {
	Kind Kind
	ID   uint32
	// Line, of a Request, is its method, its target and perhaps a traceparent, with spaces between.
	Line string
	// Status and RetryAfter (in seconds) belong to an Answer or a Part.
	Status, RetryAfter uint16
	Body               []byte
}

// Append encodes f at the end of b.
func (f Frame) Append(b []byte) []byte {
	start := len(b)
	b = binary.BigEndian.AppendUint32(append(b, 0, 0, 0, 0, byte(f.Kind)), f.ID)
	switch f.Kind {
	case Request:
		b = append(append(b, f.Line...), '\n')
	case Answer, Part:
		b = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(b, f.Status), f.RetryAfter)
	}
	b = append(b, f.Body...)
	binary.BigEndian.PutUint32(b[start:], uint32(len(b)-start-headerSize))
	return b
}

// Read decodes the next frame of r. It returns io.EOF itself only between frames.
func Read(r io.Reader) (Frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Frame{}, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > MaxLine+1+MaxBody {
		return Frame{}, fmt.Errorf("%w: %d bytes is over the limit", ErrMalformed, size)
	}
	payload := make([]byte, size)
	if _, err := io.ReadFull(r, payload); err != nil {
		return Frame{}, fmt.Errorf("%w: cut short: %w", ErrMalformed, err)
	}
	f := Frame{Kind: Kind(header[4]), ID: binary.BigEndian.Uint32(header[5:])}
	switch f.Kind {
	case Request:
		if line, body, found := bytes.Cut(payload, []byte("\n")); found {
			f.Line, f.Body = string(line), body
			return f, nil
		}
	case Answer, Part:
		if size >= statusSize {
			f.Status, f.RetryAfter = binary.BigEndian.Uint16(payload), binary.BigEndian.Uint16(payload[2:])
			f.Body = payload[statusSize:]
			return f, nil
		}
	case Cancel, Declined:
		if size == 0 {
			return f, nil
		}
	}
	return Frame{}, fmt.Errorf("%w: kind %d with %d bytes", ErrMalformed, f.Kind, size)
}
