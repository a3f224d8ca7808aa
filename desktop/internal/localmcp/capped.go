package localmcp

import (
	"bufio"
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

// capped is a server's output with errTooLarge for each reply past maxMessage, and without
// any other message of that size. The SDK's own limit would end the session, and every call in it.
type capped struct {
	io.Closer
	output *bufio.Reader
	unread []byte
}

func newCapped(output io.ReadCloser) *capped {
	return &capped{Closer: output, output: bufio.NewReaderSize(output, 64<<10)}
}

func (c *capped) Read(p []byte) (n int, err error) {
	for len(c.unread) == 0 {
		if c.unread, err = c.nextLine(); len(c.unread) == 0 && err != nil {
			return 0, err
		}
	}
	n = copy(p, c.unread)
	if c.unread = c.unread[n:]; len(c.unread) == 0 {
		c.unread = nil // or an idle server would pin its last reply
	}
	return n, nil
}

func (c *capped) nextLine() (line []byte, err error) {
	for {
		part, err := c.output.ReadSlice('\n')
		if line = append(line, part...); len(line) > maxMessage {
			return c.replace(line, err)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// replace skips the rest of a line, whose start was read with err, and returns what stands in for it.
func (c *capped) replace(part []byte, err error) ([]byte, error) {
	// Emptying what is nested keeps a message's id, which may come before or after its bulk.
	var outline []byte
	clipper := jsonclip.Clipper{Depth: 2}
	for {
		outline = clipper.Append(outline, part)
		outline = outline[:min(len(outline), maxOutline)]
		if !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		part, err = c.output.ReadSlice('\n')
	}
	message, err := jsonrpc.DecodeMessage(outline)
	if err != nil {
		return nil, fmt.Errorf("it wrote a line of over %d MiB that is not a message", maxMessage>>20)
	}
	reply, ok := message.(*jsonrpc.Response)
	if !ok {
		return nil, nil
	}
	line, err := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: reply.ID, Error: errTooLarge})
	return append(line, '\n'), err
}
