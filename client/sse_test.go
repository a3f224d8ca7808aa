package client

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func eventsIn(t *testing.T, wire string) (all []serverEvent) {
	s := &eventStream{ctx: t.Context(), watchdog: time.NewTimer(silenceTimeout), lines: bufio.NewScanner(strings.NewReader(wire))}
	s.lines.Buffer(nil, 2*len(wire)+1)
	for {
		event, err := s.next()
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			return all
		}
		all = append(all, event)
	}
}

// FuzzEventStream checks that nothing in one event, however malformed, leaks into the next.
func FuzzEventStream(f *testing.F) {
	f.Add("id: 7\r\nevent: ring\r\ndata: {}", "one\ntwo")
	f.Add(": heartbeat\n\ndata\ndata:", " id: 1")
	f.Fuzz(func(t *testing.T, before, data string) {
		if data == "" || data[0] == '\n' || strings.Contains(data, "\r") {
			return // the data is JSON, so an empty first line or a carriage return need not survive
		}
		all := eventsIn(t, fmt.Sprintf("%s\n\ndata: %s\n\ndata: cut off", before, strings.ReplaceAll(data, "\n", "\ndata: ")))
		require.Equal(t, serverEvent{data: []byte(data)}, all[len(all)-1])
	})
}
