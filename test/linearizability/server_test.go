package linearizability

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

var rounds = flag.Int("rounds", 40, "how many histories to check on each store")

const clients, requestsEach = 6, 25

func TestOneNodeOnSQLite(t *testing.T) { check(t, servertest.Start(t, noDeadlines)) }

func TestTwoNodesOnPostgres(t *testing.T) {
	shared := servertest.OnPostgres(t)
	check(t, servertest.Start(t, shared, noDeadlines), servertest.Start(t, shared, noDeadlines))
}

func noDeadlines(config *server.Config) {
	config.Broker.PickupWindow, config.Broker.Lease, config.Broker.OfflineAfter = time.Hour, time.Hour/2, time.Hour
}

// door is the way to one node, for the backend and for the device. Neither
// repeats a request, so that each is one operation.
type door struct {
	backend *client.Backend
	device  *client.Device
}

func check(t *testing.T, nodes ...*servertest.Server) {
	registered := nodes[0].Device(t, "ada")
	var doors []door
	for _, node := range nodes {
		device, err := client.NewDevice(node.URL, registered.Session.Token, registered.ID, client.WithoutRetries())
		require.NoError(t, err)
		t.Cleanup(device.Close)
		doors = append(doors, door{node.Client(t, nodes[0].AdminKey, client.WithoutRetries()), device})
	}
	seen := map[string]int{}
	for number := range *rounds {
		r := round(number)
		for turn := range turns {
			_, err := nodes[0].Admin.OpenTurn(t.Context(), r.turn(turn), api.OpenTurn{User: "ada", DeviceID: registered.ID})
			require.NoError(t, err)
		}
		history := r.race(t.Context(), doors)
		if !porcupine.CheckOperations(model(), history) {
			t.Fatalf("no order of these requests explains their answers:\n%s", describe(history))
		}
		for _, operation := range history {
			seen[fmt.Sprintf("%s: %s", operation.Input.(request).verb, operation.Output)]++
		}
	}
	for _, kind := range []string{
		"claim: ok", "claim: not_waiting", "claim: turn_closed", "renew: ok", "renew: lease_lost",
		"complete: recorded", "complete: duplicate", "complete: superseded", "hold: ok", "hold: slot_taken",
	} {
		assert.Positive(t, seen[kind], "no history has %q", kind)
	}
}

// round is one history, on turns and a slot of its own.
type round int

func (r round) slot() string         { return fmt.Sprint("slot", r) }
func (r round) turn(turn int) string { return fmt.Sprintf("r%d-%d", r, turn) }

// race has clients make requests at the same time, each to any node.
func (r round) race(ctx context.Context, doors []door) []porcupine.Operation {
	var clock atomic.Int64
	var racers sync.WaitGroup
	history := make([]porcupine.Operation, clients*requestsEach)
	for id := range clients {
		racers.Go(func() {
			dice := rand.New(rand.NewPCG(uint64(r), uint64(id)))
			for i := range requestsEach {
				asked, began := anyRequest(dice), clock.Add(1)
				said := r.ask(ctx, doors[dice.IntN(len(doors))], asked)
				ended := clock.Add(1)
				if said == unheard {
					ended = math.MaxInt64
				}
				history[id*requestsEach+i] = porcupine.Operation{ClientId: id, Input: asked, Output: said, Call: began, Return: ended}
			}
		})
	}
	racers.Wait()
	return history
}

func anyRequest(dice *rand.Rand) request {
	var verbs []verb
	for _, share := range []struct {
		verb  verb
		parts int
	}{{submit, 16}, {claim, 26}, {renew, 10}, {complete, 16}, {readCall, 8}, {readSlot, 8}, {hold, 3}, {release, 10}, {stopCall, 2}, {stopTurn, 1}} {
		verbs = append(verbs, slices.Repeat([]verb{share.verb}, share.parts)...)
	}
	return request{verb: verbs[dice.IntN(len(verbs))], call: dice.IntN(calls), who: []string{"a", "b"}[dice.IntN(2)]}
}

func (r round) ask(ctx context.Context, through door, asked request) answer {
	said, err := r.send(ctx, through, asked)
	switch code := onceward.CodeOf(err); {
	case client.Temporary(err):
		return unheard
	case err == nil, code == onceward.CodeNotOwner: // reads of the slot show what a release did
		return said
	default:
		return answer(code)
	}
}

func (r round) send(ctx context.Context, through door, asked request) (said answer, err error) {
	turn, key := r.turn(turnOf(asked.call)), nameOf(asked.call)
	id, token := onceward.CallID(turn, key), strings.Repeat(asked.who, api.MinTokenLength)
	switch backend, device := through.backend, through.device; asked.verb {
	case submit:
		call := api.Submit{Key: key, Tool: onceward.TerminalTool}
		if needsSlot(asked.call) {
			call.Slot = r.slot()
		}
		_, err = backend.Submit(ctx, turn, call, 0)
	case claim:
		_, err = device.Claim(ctx, id, api.Claim{ExecutionToken: token})
	case renew:
		_, err = device.Renew(ctx, id, token)
	case complete:
		reported, err := device.Complete(ctx, id, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess})
		return answer(reported.Outcome), err
	case readCall:
		return callAnswer(backend.Call(ctx, id, 0))
	case stopCall:
		return callAnswer(backend.StopCall(ctx, id))
	case stopTurn:
		return stopAnswer(backend.StopTurn(ctx, turn))
	case readSlot:
		return slotAnswer(backend.Slot(ctx, r.slot()))
	case hold:
		_, err = backend.HoldSlot(ctx, r.slot(), api.SlotRequest{ExecutionID: asked.who})
	case release:
		_, err = backend.ReleaseSlot(ctx, r.slot(), api.SlotRequest{ExecutionID: asked.who})
	}
	return ok, err
}

func callAnswer(call api.Call, err error) (answer, error) {
	if call.Settlement == nil {
		return showCall(call.State, "", false), err
	}
	outcome := call.Settlement.Outcome
	return showCall(call.State, outcome, outcome == onceward.Succeeded || call.Resolution != nil), err
}

func stopAnswer(turn api.Turn, err error) (answer, error) {
	var keys []string
	for _, id := range turn.Unconfirmed {
		keys = append(keys, keyOf(id))
	}
	slices.Sort(keys)
	return showStop(keys), err
}

func slotAnswer(slot api.Slot, err error) (answer, error) {
	var owner api.SlotOwner
	if slot.Owner != nil {
		owner = *slot.Owner
	}
	line := owner.ExecutionID + keyOf(owner.Call)
	for _, waiter := range slot.Waiters {
		line += keyOf(waiter.Call)
	}
	return showSlot(owner.Kind, line), err
}

func keyOf(id string) string {
	_, key := onceward.SplitCallID(id)
	return key
}

func describe(history []porcupine.Operation) string {
	slices.SortFunc(history, func(a, b porcupine.Operation) int { return int(a.Call - b.Call) })
	var text strings.Builder
	for _, operation := range history {
		fmt.Fprintf(&text, "%d-%d %v: %s\n", operation.Call, operation.Return, operation.Input, operation.Output)
	}
	return text.String()
}
