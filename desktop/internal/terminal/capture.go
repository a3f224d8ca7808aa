package terminal

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
)

// capture collects one output stream of a command.
//
// The end of the stream cannot tell when the command is done, because a child
// left in the background may hold it open for days. So finish writes a mark into
// the same pipe: all that the command printed comes before it.
type capture struct {
	input *os.File
	mark  []byte
	kept  chan *output
}

func newCapture() (*capture, error) {
	pipe, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{input: input, mark: []byte(rand.Text()), kept: make(chan *output, 1)}
	go func() {
		defer pipe.Close()
		c.kept <- readUntil(pipe, c.mark)
		_, _ = io.Copy(io.Discard, pipe) // or such a child would die of its next print
	}()
	return c, nil
}

// finish returns what was printed so far.
func (c *capture) finish() *output {
	_, _ = c.input.Write(c.mark) // if this fails, so has the reading
	_ = c.input.Close()
	return <-c.kept
}

func readUntil(stream io.Reader, mark []byte) *output {
	out, buffer, held := &output{}, make([]byte, 32<<10), 0
	for {
		n, err := stream.Read(buffer[held:])
		before, _, found := bytes.Cut(buffer[:held+n], mark)
		if found || err != nil {
			out.add(before)
			return out
		}
		// The last bytes may be the start of the mark.
		sure := max(0, len(before)-len(mark))
		out.add(before[:sure])
		held = copy(buffer, before[sure:])
	}
}
