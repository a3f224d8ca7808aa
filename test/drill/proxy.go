package drill

import (
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
)

// A faulty proxy cuts a connection at one in cutEvery reads, and holds back one in delayEvery.
const (
	cutEvery   = 150
	delayEvery = 50
	maxDelay   = 100 * time.Millisecond
)

// Proxy is a load balancer on loopback, which gives each connection to the next node that takes it.
type Proxy struct {
	URL string
	// Faulty makes it delay what passes, and cut connections part of the way through a request or an answer.
	Faulty atomic.Bool
	// Cuts counts those connections.
	Cuts atomic.Int64
}

// NewProxy starts a proxy before the nodes, for the length of the test.
func NewProxy(t *testing.T, nodes ...*e2e.Server) *Proxy {
	var addrs []string
	for _, node := range nodes {
		addrs = append(addrs, strings.TrimPrefix(node.URL, "http://"))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	p := &Proxy{URL: "http://" + listener.Addr().String()}
	go func() {
		for turn := 0; ; turn++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.connect(client, addrs, turn)
		}
	}()
	return p
}

func (p *Proxy) connect(client net.Conn, addrs []string, turn int) {
	defer client.Close()
	for i := range addrs {
		node, err := net.Dial("tcp", addrs[(turn+i)%len(addrs)])
		if err != nil {
			continue
		}
		var both sync.WaitGroup
		both.Go(func() { p.pass(node, client) })
		both.Go(func() { p.pass(client, node) })
		both.Wait()
		return
	}
}

func (p *Proxy) pass(to, from net.Conn) {
	defer to.Close()
	defer from.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		faulty := p.Faulty.Load()
		if faulty && rand.N(cutEvery) == 0 {
			p.Cuts.Add(1)
			_, _ = to.Write(buffer[:rand.N(n+1)]) // It is cut either way.
			return
		}
		if faulty && rand.N(delayEvery) == 0 {
			time.Sleep(rand.N(maxDelay))
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
