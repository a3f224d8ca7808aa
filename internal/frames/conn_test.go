package frames_test

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/frames"
)

// pipeListener accepts the connections that are put in it.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error   { return nil }
func (l pipeListener) Addr() net.Addr { return &net.UnixAddr{} }

// connected runs test on a fake clock, with a Conn that pings after 10 s and the socket of its peer.
func connected(t *testing.T, test func(*testing.T, *frames.Conn, *websocket.Conn)) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		listener, accepted := make(pipeListener, 1), make(chan *websocket.Conn)
		listener <- far
		close(listener)
		go func() {
			_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				peer, _ := websocket.Accept(w, r, nil)
				accepted <- peer
			}))
		}()
		transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil }}
		socket, _, err := websocket.Dial(t.Context(), "http://peer.test", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}})
		require.NoError(t, err)
		conn, peer := frames.New(socket, 10*time.Second), <-accepted
		defer conn.Close()
		defer func() { _ = peer.CloseNow() }()
		test(t, conn, peer)
	})
}

func ignore(frames.Frame) error { return nil }

func TestAPeerThatAnswersNoPingIsDropped(t *testing.T) {
	connected(t, func(t *testing.T, conn *frames.Conn, _ *websocket.Conn) {
		start := time.Now()
		require.Error(t, conn.Receive(ignore))
		require.LessOrEqual(t, time.Since(start), 20*time.Second)
	})
}

func TestAQuietPeerIsKept(t *testing.T) {
	connected(t, func(t *testing.T, conn *frames.Conn, peer *websocket.Conn) {
		peer.CloseRead(t.Context()) // answers pings
		start := time.Now()
		time.AfterFunc(time.Hour, conn.Close)
		require.Error(t, conn.Receive(ignore))
		require.Equal(t, time.Hour, time.Since(start))
	})
}

func TestAPeerThatTalksButDoesNotReadIsDropped(t *testing.T) {
	connected(t, func(t *testing.T, conn *frames.Conn, peer *websocket.Conn) {
		var running sync.WaitGroup
		defer running.Wait()
		running.Go(func() { _ = conn.Receive(ignore) })
		running.Go(func() {
			for peer.Write(t.Context(), websocket.MessageBinary, frames.Frame{Kind: frames.Cancel}.Append(nil)) == nil {
				time.Sleep(time.Second)
			}
		})
		start, queued := time.Now(), 0
		for conn.Send(t.Context(), frames.Frame{Kind: frames.Part, Body: make([]byte, 1024)}) == nil {
			queued += 1024
		}
		require.Equal(t, 30*time.Second, time.Since(start))
		require.Less(t, queued, 1<<20)
	})
}

func TestSmallFramesOvertakeBulk(t *testing.T) {
	connected(t, func(t *testing.T, conn *frames.Conn, peer *websocket.Conn) {
		go func() { _ = conn.Receive(ignore) }()
		go func() {
			for range 50 {
				_ = conn.Send(t.Context(), frames.Frame{Kind: frames.Part, ID: 1, Body: make([]byte, frames.MaxBody)})
			}
			conn.Finish()
		}()
		synctest.Wait() // the bulk has filled all that it may
		require.NoError(t, conn.Send(t.Context(), frames.Frame{Kind: frames.Answer, ID: 2}))

		var order []uint32
		err := frames.New(peer, time.Hour).Receive(func(f frames.Frame) error { order = append(order, f.ID); return nil })
		require.Equal(t, websocket.StatusGoingAway, websocket.CloseStatus(err))
		require.Len(t, order, 51)
		require.Equal(t, []uint32{1, 1, 2}, order[:3])
	})
}
