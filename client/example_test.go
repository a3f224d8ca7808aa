package client_test

import (
	"context"
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

const deviceID = "7d0f3c1e-5b8a-4c57-9d26-0a4e6f1b2c39"

// A backend runs a call on a user's desktop. The examples panic on errors, to stay short.
func Example() {
	url, key, stop := startServer()
	defer stop()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	backend := must(client.NewBackend(url, key))
	defer backend.Close()

	// The desktop pairs, registers, and runs what it is offered.
	token := must(client.Pair(ctx, url, must(backend.CreatePairing(ctx, "user-1")).Code))
	device := must(client.NewDevice(url, token, deviceID))
	defer device.Close()
	must(device.Register(ctx, api.Register{
		Name: "laptop", AppVersion: "1.0", Platform: "linux",
		Capabilities: onceward.Capabilities{Executor: 1}, Tools: []api.Tool{{Name: "echo"}},
	}))
	bell := must(device.Doorbell(ctx))
	defer bell.Close()
	reported := make(chan api.Reported)
	go func() {
		must(bell.Next())
		id := must(device.Inbox(ctx)).Items[0].ToolCallID
		claimed := must(device.Claim(ctx, id, api.Claim{}))
		reported <- must(device.Complete(ctx, id, api.Report{
			ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: claimed.Args,
		}))
	}()

	// The backend opens a turn and waits for its call. What is left of the minute is the budget.
	turn := must(backend.OpenTurn(ctx, "turn-1", api.OpenTurn{User: "user-1", DeviceID: deviceID}))
	call := must(backend.Run(ctx, turn.ID, api.Submit{Key: "step-1", Tool: "echo", Args: api.JSON(`{"say": "hello"}`)}))
	fmt.Println(call.ID, call.Settlement.Outcome, string(call.Settlement.Data))
	fmt.Println("report:", (<-reported).Outcome)
	// Output:
	// turn-1.step-1 succeeded {"say":"hello"}
	// report: recorded
}

// The same key is the same call, so a submit can be repeated after any failure.
func ExampleBackend_Submit() {
	url, key, stop := startServer()
	defer stop()
	ctx, backend := context.Background(), must(client.NewBackend(url, key))
	defer backend.Close()
	must(backend.OpenTurn(ctx, "turn-1", api.OpenTurn{User: "user-1"}))

	deploy := api.Submit{Key: "step-1", Tool: "deploy", Approval: true}
	for range 2 {
		call := must(backend.Submit(ctx, "turn-1", deploy, 0))
		fmt.Println(call.ID, call.State, call.Repeat)
	}

	deploy.Tool = "destroy"
	_, err := backend.Submit(ctx, "turn-1", deploy, 0)
	fmt.Println(client.StatusOf(err), onceward.CodeOf(err))
	// Output:
	// turn-1.step-1 awaiting_approval false
	// turn-1.step-1 awaiting_approval true
	// 409 mismatch
}

func ExampleBackend_Approvals() {
	url, key, stop := startServer()
	defer stop()
	ctx, backend := context.Background(), must(client.NewBackend(url, key))
	defer backend.Close()
	must(backend.OpenTurn(ctx, "turn-1", api.OpenTurn{User: "user-1"}))
	must(backend.Submit(ctx, "turn-1", api.Submit{Tool: "delete", Args: api.JSON(`{"path": "notes"}`), Approval: true}, 0))

	for call, err := range backend.Approvals(ctx, "user-1") {
		if err != nil {
			panic(err)
		}
		fmt.Println(call.Tool, api.ShowArgs(call.Args))
		must(backend.Decide(ctx, call.ID, onceward.Skip))
		settlement := must(backend.Wait(ctx, call.ID)).Settlement
		fmt.Println(settlement.Outcome, settlement.Reason)
	}
	// Output:
	// delete {
	//   "path": "notes"
	// }
	// not_started declined
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
