package desktop_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/server"
)

type text struct {
	Text string `json:"text"`
}

// An app offers a tool of its own, and a backend calls it.
func ExampleNew() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	url, backend := startServer(ctx, &running)
	session := must(backend.OpenSession(ctx, api.OpenSession{User: "user-1"}))

	shout := tool.Tool{
		Name:        "shout",
		Description: "Say it louder.",
		InputSchema: api.JSON(`{"type":"object","properties":{"text":{"type":"string"}}}`),
		ReadOnly:    true, // so it runs without asking
		Run: tool.Func(func(_ context.Context, args text) (text, error) {
			return text{strings.ToUpper(args.Text)}, nil
		}),
	}
	ready := make(chan string)
	executor := must(desktop.New(desktop.Config{
		Server: url, Token: session.Token,
		// A real app keeps these two across restarts; see journal.NewFile.
		DeviceID: uuid.NewString(), Journal: &journal.Memory{},
		Tools: []tool.Source{tool.Set{shout}},
		Ready: func(deviceID string) { ready <- deviceID },
	}))
	running.Go(func() { check(executor.Run(ctx)) })

	turn := must(backend.OpenTurn(ctx, "t1", api.OpenTurn{User: "user-1", DeviceID: <-ready}))
	call := must(backend.Run(ctx, turn.ID, api.Submit{Tool: "shout", Args: api.JSON(`{"text":"once"}`)}))
	fmt.Println(call.Settlement.Outcome, string(call.Settlement.Data))
	// Output: succeeded {"text":"ONCE"}
}

// startServer stands in for `onceward serve`.
func startServer(ctx context.Context, running *sync.WaitGroup) (url string, backend *client.Backend) {
	data := must(os.MkdirTemp("", "onceward"))
	node := must(server.Open(ctx, server.Config{StorageConfig: server.StorageConfig{Data: data}}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	running.Go(func() {
		check(node.Serve(ctx, listener))
		check(node.Close())
		check(os.RemoveAll(data))
	})
	url = "http://" + listener.Addr().String()
	return url, must(client.NewBackend(url, node.AdminKey))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
