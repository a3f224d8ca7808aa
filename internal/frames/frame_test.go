package frames_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/frames"
)

func TestLayoutIsAsDocumented(t *testing.T) {
	for want, frame := range map[string]frames.Frame{
		"\x00\x00\x00\x0a\x01\x00\x00\x00\x07POST /a\n{}":        {Kind: frames.Request, ID: 7, Line: "POST /a", Body: []byte("{}")},
		"\x00\x00\x00\x00\x02\x00\x00\x01\x00":                   {Kind: frames.Cancel, ID: 256},
		"\x00\x00\x00\x06\x03\x00\x00\x00\x07\x01\xad\x00\x02{}": {Kind: frames.Answer, ID: 7, Status: 429, RetryAfter: 2, Body: []byte("{}")},
		"\x00\x00\x00\x05\x04\x00\x00\x00\x07\x00\xc8\x00\x00:":  {Kind: frames.Part, ID: 7, Status: 200, Body: []byte(":")},
		"\x00\x00\x00\x00\x05\x00\x00\x00\x07":                   {Kind: frames.Declined, ID: 7},
	} {
		require.Equal(t, want, string(frame.Append(nil)))
		wire := bytes.NewBufferString(want)
		got, err := frames.Read(wire)
		require.NoError(t, err)
		require.Equal(t, frame, got)
		_, err = frames.Read(wire)
		require.Equal(t, io.EOF, err)
	}
}

func TestMalformedFramesAreRefused(t *testing.T) {
	for name, wire := range map[string]string{
		"4 GiB announced":     "\xff\xff\xff\xff\x01\x00\x00\x00\x01",
		"payload missing":     "\x00\x00\x00\x05\x01\x00\x00\x00\x01",
		"no line feed":        "\x00\x00\x00\x01\x01\x00\x00\x00\x01x",
		"no status":           "\x00\x00\x00\x01\x03\x00\x00\x00\x01x",
		"cancel with payload": "\x00\x00\x00\x01\x02\x00\x00\x00\x01x",
		"unknown kind":        "\x00\x00\x00\x00\x09\x00\x00\x00\x01",
	} {
		_, err := frames.Read(bytes.NewBufferString(wire))
		require.ErrorIs(t, err, frames.ErrMalformed, name)
	}
}

// FuzzRead checks that whatever reads as a frame is exactly that frame's encoding.
func FuzzRead(f *testing.F) {
	f.Add(frames.Frame{Kind: frames.Request, ID: 1, Line: "GET /", Body: []byte("a\nb")}.Append(nil))
	f.Add(frames.Frame{Kind: frames.Answer, ID: 1, Status: 200}.Append([]byte{}))
	f.Fuzz(func(t *testing.T, wire []byte) {
		reader := bytes.NewReader(wire)
		if frame, err := frames.Read(reader); err == nil {
			require.Equal(t, wire[:len(wire)-reader.Len()], frame.Append(nil))
		}
	})
}
