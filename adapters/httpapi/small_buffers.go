package httpapi

import (
	"bufio"
	"net"
	"net/http"
)

// smallBuffers hands a connection over with smaller buffers than those of net/http. A
// desktop sends little, and a node holds a connection to each of many thousands.
type smallBuffers struct{ http.ResponseWriter }

func (s smallBuffers) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	const readSize, writeSize = 512, 1 << 10
	conn, buffers, err := http.NewResponseController(s.ResponseWriter).Hijack()
	if err != nil || buffers.Reader.Buffered() > 0 {
		return conn, buffers, err
	}
	return conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, readSize), bufio.NewWriterSize(conn, writeSize)), nil
}
