package localmcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/onceward/onceward/internal/jsonclip"
)

const (
	// maxMessage bounds one line of a server's output.
	maxMessage = 16 << 20
	maxOutline = 4 << 10
)

// errTooLarge stands in for a reply past maxMessage. Its code is outside those that JSON-RPC reserves.
var errTooLarge = &jsonrpc.Error{Code: -41300, Message: fmt.Sprintf("the reply is over the limit of %d MiB", maxMessage>>20)}

// messages is a server's output as the SDK can take it, which ends the session, and every call in it, at
// the first thing that it cannot. A line that is no message, such as a banner, goes to stray instead.
// A reply past maxMessage becomes errTooLarge, and any other line of that size is dropped.
type messages struct {
	io.Closer
	output *bufio.Reader
	stray  io.Writer
	unread []byte
}

func newMessages(output io.ReadCloser, stray io.Writer) *messages {
	return &messages{Closer: output, output: bufio.NewReaderSize(output, 64<<10), stray: stray}
}

func (m *messages) Read(p []byte) (n int, err error) {
	for len(m.unread) == 0 {
		if m.unread, err = m.nextLine(); len(m.unread) == 0 && err != nil {
			return 0, err
		}
	}
	n = copy(p, m.unread)
	if m.unread = m.unread[n:]; len(m.unread) == 0 {
		m.unread = nil // or an idle server would pin its last reply
	}
	return n, nil
}

func (m *messages) nextLine() (line []byte, err error) {
	for {
		part, err := m.output.ReadSlice('\n')
		if line = append(line, part...); len(line) > maxMessage {
			return m.replace(line, err)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return m.onlyMessage(line), err
		}
	}
}

func (m *messages) onlyMessage(line []byte) []byte {
	trimmed := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if _, err := jsonrpc.DecodeMessage(trimmed); err != nil || !json.Valid(trimmed) {
		_, _ = m.stray.Write(line) // it never fails
		return nil
	}
	return append(trimmed, '\n')
}

// replace skips the rest of a line, whose start was read with err, and returns what stands in for it.
func (m *messages) replace(part []byte, err error) ([]byte, error) {
	// Emptying what is nested keeps a message's id, which may come before or after its bulk.
	var outline []byte
	clipper := jsonclip.Clipper{Depth: 2}
	for {
		outline = clipper.Append(outline, part)
		outline = outline[:min(len(outline), maxOutline)]
		if !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		part, err = m.output.ReadSlice('\n')
	}
	message, _ := jsonrpc.DecodeMessage(outline) // what is no message is no reply
	reply, ok := message.(*jsonrpc.Response)
	if !ok {
		return nil, nil
	}
	line, err := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: reply.ID, Error: errTooLarge})
	return append(line, '\n'), err
}
