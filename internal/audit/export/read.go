package export

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/projections/merkle"
)

const (
	maxLineBytes = 64 << 20
	chunkBytes   = 128 << 10
)

// lines reads the lines of a file that are not blank, however it was saved.
type lines struct {
	*bufio.Scanner
	number int
}

func newLines(r io.Reader) *lines {
	scanner := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, chunkBytes), maxLineBytes)
	return &lines{Scanner: scanner}
}

// next returns nil at the end.
func (l *lines) next() []byte {
	for l.Scan() {
		l.number++
		if text := bytes.TrimSpace(l.Bytes()); len(text) > 0 {
			return bytes.Clone(text)
		}
	}
	return nil
}

// entry is a line, with all that can be worked out from it alone.
type entry struct {
	number int
	text   []byte
	line
	malformed error

	leaf       tlog.Hash
	event      events.Event
	unreadable error
}

// entries yields the remaining lines in order, parsing a few chunks ahead on other cores.
func (l *lines) entries(codec events.Codec) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		var ahead []chan []entry
		for ended := false; !ended || len(ahead) > 0; {
			for !ended && len(ahead) <= runtime.GOMAXPROCS(0) {
				chunk, parsed := l.chunk(), make(chan []entry, 1)
				ended, ahead = len(chunk) == 0, append(ahead, parsed)
				go func() {
					for i := range chunk {
						chunk[i].parse(codec)
					}
					parsed <- chunk
				}()
			}
			chunk := <-ahead[0]
			ahead = ahead[1:]
			for i := range chunk {
				if !yield(&chunk[i]) {
					return
				}
			}
		}
	}
}

func (l *lines) chunk() []entry {
	chunk := make([]entry, 0, batchSize)
	for size := 0; size < chunkBytes && len(chunk) < batchSize; {
		text := l.next()
		if text == nil {
			break
		}
		chunk, size = append(chunk, entry{number: l.number, text: text}), size+len(text)
	}
	return chunk
}

// parse refuses unknown and repeated keys, which no hash would cover.
func (e *entry) parse(codec events.Codec) {
	e.malformed = json.Unmarshal(e.text, &e.line, json.RejectUnknownMembers(true))
	switch {
	case e.malformed != nil:
	case e.Batch != nil || e.Chunk != nil:
		if !reflect.DeepEqual(e.line, line{Batch: e.Batch}) && !reflect.DeepEqual(e.line, line{Chunk: e.Chunk}) {
			e.malformed = errors.New("it is more than one of a batch, a chunk and an event")
		}
	case e.Time.Nanosecond()%int(time.Millisecond) != 0:
		e.malformed = errors.New("its time is finer than a millisecond")
	default:
		record := e.record()
		e.leaf = merkle.LeafHash(record)
		e.event, e.unreadable = codec.Decode(record)
	}
}

// checkContent holds each attachment to its digest in an event.
func checkContent(attached []attachment, refs []events.Ref) error {
	if len(refs) != len(attached) {
		return fmt.Errorf("has %d pieces of content, and should have %d", len(attached), len(refs))
	}
	for i, a := range attached {
		intact := len(a.Salt)+len(a.Text)+len(a.Bytes) == 0
		if !a.Erased && !a.Lost {
			intact = len(a.Salt) == content.SaltSize && (a.Text == "" || len(a.Bytes) == 0) &&
				sha256.Sum256(slices.Concat(a.Salt, []byte(a.Text), a.Bytes)) == refs[i].Digest
		}
		if !intact || a.ID != refs[i].ID {
			return errors.New("has content that was changed")
		}
	}
	return nil
}
