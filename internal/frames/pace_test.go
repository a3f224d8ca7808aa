package frames_test

import (
	"bytes"
	"testing"
	"testing/synctest"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/frames"
)

// rally is a Conn, and a peer that reads only when told to. Their pipe has no
// buffer, so a sender that writes its own frame waits for that.
type rally struct {
	t    *testing.T
	conn *frames.Conn
	peer *websocket.Conn
	id   uint32
}

// rallied runs test after many requests, each of which followed the answer to the one before.
func rallied(t *testing.T, test func(*testing.T, *rally)) {
	connected(t, func(t *testing.T, conn *frames.Conn, peer *websocket.Conn) {
		go func() { _ = conn.Receive(ignore) }()
		r := &rally{t: t, conn: conn, peer: peer}
		for range 20 {
			r.request(0)
			r.answer(r.read())
		}
		test(t, r)
	})
}

func (r *rally) request(size int) (held bool) {
	r.id++
	return r.send(frames.Frame{Kind: frames.Request, ID: r.id, Body: make([]byte, size)})
}

// send reports whether the sender of f is held by the write.
func (r *rally) send(f frames.Frame) (held bool) {
	sent := make(chan error, 1)
	go func() { sent <- r.conn.Send(r.t.Context(), f) }()
	synctest.Wait()
	return len(sent) == 0
}

func (r *rally) read() (id uint32) {
	_, message, err := r.peer.Read(r.t.Context())
	require.NoError(r.t, err)
	f, err := frames.Read(bytes.NewReader(message))
	require.NoError(r.t, err)
	return f.ID
}

func (r *rally) answer(id uint32) { r.arrive(frames.Frame{Kind: frames.Answer, ID: id}) }

func (r *rally) arrive(f frames.Frame) {
	require.NoError(r.t, r.peer.Write(r.t.Context(), websocket.MessageBinary, f.Append(nil)))
	synctest.Wait()
}

func TestALoneRequestIsWrittenByItsSenderAndThoseBehindItFollow(t *testing.T) {
	rallied(t, func(t *testing.T, r *rally) {
		require.True(t, r.request(100))
		require.False(t, r.request(100))
		require.Equal(t, []uint32{r.id - 1, r.id}, []uint32{r.read(), r.read()})
	})
}

func TestNoRequestIsHeldByAPeerThatMayHaveStoppedReading(t *testing.T) {
	rallied(t, func(t *testing.T, r *rally) {
		r.request(100)
		r.answer(r.read() - 1) // as a ring of the doorbell would, this proves nothing of the newest request
		require.False(t, r.request(100))
	})
}

func TestARequestThatMayNotFitTheSocketDoesNotHoldItsSender(t *testing.T) {
	rallied(t, func(t *testing.T, r *rally) { require.False(t, r.request(8<<10)) })
}

func TestAServerWritesALoneAnswerItselfButNeverFromItsReader(t *testing.T) {
	connected(t, func(t *testing.T, conn *frames.Conn, peer *websocket.Conn) {
		go func() { _ = conn.Receive(ignore) }()
		r := &rally{t: t, conn: conn, peer: peer}
		reply := func(kind frames.Kind) (held bool) {
			r.id++
			r.arrive(frames.Frame{Kind: frames.Request, ID: r.id})
			defer r.read()
			return r.send(frames.Frame{Kind: kind, ID: r.id})
		}
		for range 20 {
			reply(frames.Answer)
		}
		require.True(t, reply(frames.Answer))
		require.False(t, reply(frames.Declined))
	})
}
