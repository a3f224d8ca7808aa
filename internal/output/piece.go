// Package output holds a stretch of a call's live output: as the desktop buffers it,
// as the server stores it, and as the API spells it. It does no I/O.
package output

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// MaxPosition is the greatest position in a call's output, just under 1 TiB.
const MaxPosition = 1<<40 - 1

// Piece is an unbroken stretch of output. A position counts the bytes of both streams. The zero Piece is empty, at position 0.
type Piece struct {
	// stdout and stderr count the bytes of each stream before the piece.
	stdout, stderr int64
	chunks         []chunk
	size           int
	// spare is the memory of the chunk that overflowed last. Reusing it keeps a flood of output from making garbage.
	spare []byte
}

type chunk struct {
	stream api.Stream
	data   []byte
}

// Start returns the position of the first byte.
func (p *Piece) Start() int64 { return p.stdout + p.stderr }

// End returns the position after the last byte.
func (p *Piece) End() int64 { return p.Start() + int64(p.size) }

// Size returns the number of bytes.
func (p *Piece) Size() int { return p.size }

// Append copies data to the end, and then drops from the start whatever passes the limits of a piece.
func (p *Piece) Append(stream api.Stream, data []byte) {
	// Small chunks let the memory of what is dropped be freed.
	const chunkBytes = 16 << 10
	for len(data) > 0 {
		part := data[:runeStart(data, chunkBytes)]
		if last := len(p.chunks) - 1; last >= 0 && p.chunks[last].stream == stream && len(p.chunks[last].data)+len(part) <= chunkBytes {
			p.chunks[last].data = append(p.chunks[last].data, part...)
		} else {
			p.chunks = append(p.chunks, chunk{stream, p.copyOf(part)})
		}
		p.size, data = p.size+len(part), data[len(part):]
		for p.size > onceward.MaxPieceBytes || len(p.chunks) > onceward.MaxPieceChunks {
			p.spare = p.chunks[0].data
			p.DropBefore(p.Start() + int64(len(p.chunks[0].data)))
		}
	}
}

func (p *Piece) copyOf(data []byte) []byte {
	if 2*len(data) < cap(p.spare) { // a small chunk must not hold a large one's memory
		return bytes.Clone(data)
	}
	reused := p.spare[:0]
	reused = append(reused, data...)
	p.spare = nil
	return reused
}

// DropBefore removes the bytes before a position.
func (p *Piece) DropBefore(position int64) {
	for len(p.chunks) > 0 && p.Start() < position {
		first := &p.chunks[0]
		n := int(min(int64(len(first.data)), position-p.Start()))
		*p.offsetOf(first.stream) += int64(n)
		p.size -= n
		if first.data = first.data[n:]; len(first.data) == 0 {
			*first, p.chunks = chunk{}, p.chunks[1:]
		}
	}
}

func (p *Piece) offsetOf(stream api.Stream) *int64 {
	if stream == api.Stderr {
		return &p.stderr
	}
	return &p.stdout
}

// runeStart returns limit, or a little less if cutting data there would split a character. It is at most len(data).
func runeStart(data []byte, limit int) int {
	if len(data) <= limit {
		return len(data)
	}
	for at := limit; at > max(0, limit-utf8.UTFMax); at-- {
		if utf8.RuneStart(data[at]) {
			return at
		}
	}
	return limit
}

// Head spells the first chunks for a request: at least one, and as many as fit in limit bytes. end is the position after them.
func (p *Piece) Head(limit int) (head api.OutputPiece, end int64) {
	head, end = api.OutputPiece{StdoutOffset: p.stdout, StderrOffset: p.stderr}, p.Start()
	for i, c := range p.chunks {
		if limit -= len(c.data); limit < 0 && i > 0 {
			break
		}
		printed := api.Printed{Stream: c.stream}
		if isPlainText(c.data) {
			printed.Text = string(c.data)
		} else {
			printed.Base64 = bytes.Clone(c.data)
		}
		head.Chunks, end = append(head.Chunks, printed), end+int64(len(c.data))
	}
	return head, end
}

// isPlainText reports whether data is UTF-8 with few control characters, each of which grows sixfold in JSON.
func isPlainText(data []byte) bool {
	controls := 0
	for _, c := range data {
		if c < ' ' && c != '\n' && c != '\r' && c != '\t' {
			controls++
		}
	}
	return controls <= len(data)/8 && utf8.Valid(data)
}

// Chunks spells the piece for a reader. They may share its memory.
func (p *Piece) Chunks() []api.OutputChunk {
	shown, at := make([]api.OutputChunk, len(p.chunks)), Piece{stdout: p.stdout, stderr: p.stderr}
	for i, c := range p.chunks {
		offset := at.offsetOf(c.stream)
		shown[i] = api.OutputChunk{Printed: api.PrintedOf(c.stream, c.data), Offset: *offset}
		*offset += int64(len(c.data))
	}
	return shown
}

// Parse checks a piece that a runner sent.
func Parse(sent api.OutputPiece) (Piece, error) {
	p := Piece{stdout: sent.StdoutOffset, stderr: sent.StderrOffset}
	for _, printed := range sent.Chunks {
		if printed.Stream != api.Stdout && printed.Stream != api.Stderr {
			return Piece{}, onceward.Refuse(onceward.CodeInvalid, "stream must be stdout or stderr")
		}
		if data := printed.Bytes(); len(data) > 0 {
			p.chunks, p.size = append(p.chunks, chunk{printed.Stream, data}), p.size+len(data)
		}
	}
	switch {
	case p.size > onceward.MaxPieceBytes || len(p.chunks) > onceward.MaxPieceChunks:
		return Piece{}, onceward.Refuse(onceward.CodeTooLarge, "a piece of output has at most 1 MiB, in at most %d chunks", onceward.MaxPieceChunks)
	case min(p.stdout, p.stderr) < 0 || max(p.stdout, p.stderr, p.End()) > MaxPosition:
		return Piece{}, onceward.Refuse(onceward.CodeInvalid, "stdoutOffset and stderrOffset must be 0 or more, and the output under 1 TiB")
	default:
		return p, nil
	}
}

// Encode returns the stored form, in unsigned varints: the two offsets and, before
// the bytes of each chunk, twice their number, plus 1 for stderr.
func (p *Piece) Encode() []byte {
	stored := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(p.stdout)), uint64(p.stderr))
	for _, c := range p.chunks {
		header := 2 * uint64(len(c.data))
		if c.stream == api.Stderr {
			header++
		}
		stored = append(binary.AppendUvarint(stored, header), c.data...)
	}
	return stored
}

// Decode reads what Encode wrote. The piece shares its bytes with stored.
func Decode(stored []byte) (Piece, error) {
	in := bytes.NewBuffer(stored)
	stdout, stdoutErr := binary.ReadUvarint(in)
	stderr, stderrErr := binary.ReadUvarint(in)
	p, err := Piece{stdout: int64(stdout), stderr: int64(stderr)}, errors.Join(stdoutErr, stderrErr)
	for err == nil && in.Len() > 0 {
		var header uint64
		if header, err = binary.ReadUvarint(in); err != nil || header/2 > uint64(in.Len()) {
			return Piece{}, errors.New("a stored piece of output is cut off")
		}
		c := chunk{api.Stdout, in.Next(int(header / 2))}
		if header%2 == 1 {
			c.stream = api.Stderr
		}
		p.chunks, p.size = append(p.chunks, c), p.size+len(c.data)
	}
	return p, err
}
