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

// newCapture also copies what is printed to live, as it comes.
func newCapture(live io.Writer) (*capture, error) {
	pipe, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// No text holds the mark's first byte, so no text is held back as its possible start.
	c := &capture{input: input, mark: []byte("\xff" + rand.Text()), kept: make(chan *output, 1)}
	go func() {
		defer pipe.Close()
		c.kept <- readUntil(pipe, c.mark, live)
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

func readUntil(stream io.Reader, mark []byte, live io.Writer) *output {
	out, buffer, held := &output{}, make([]byte, readBytes), 0
	for {
		n, err := stream.Read(buffer[held:])
		before, _, found := bytes.Cut(buffer[:held+n], mark)
		sure := len(before)
		if last := max(0, sure-len(mark)); !found && err == nil {
			if i := bytes.LastIndexByte(before[last:], mark[0]); i >= 0 && bytes.HasPrefix(mark, before[last+i:]) {
				sure = last + i
			}
		}
		out.add(before[:sure])
		_, _ = live.Write(before[:sure]) // it never fails
		if found || err != nil {
			return out
		}
		held = copy(buffer, before[sure:])
	}
}
