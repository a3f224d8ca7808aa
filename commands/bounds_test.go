package commands_test

import (
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/queries"
)

func TestAnAgentKeyHasABoundOnItsSignIns(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		agent := n.key(api.CreateKey{Role: onceward.RoleAgent, User: "ada"})
		for range onceward.MaxSignInsOfUser {
			must(n.Commands.Credentials.CreateLink(n.ctx, agent, api.CreateSignIn{}))
			must(n.Commands.Credentials.SignIn(n.ctx, agent))
		}
		assert.Len(t, n.View().ListSignIns(""), onceward.MaxSignInsOfUser)
	})
}

func TestAnAgentKeysBoundOnTurnsCountsOneThatResumes(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		agent, calls := n.key(api.CreateKey{Role: onceward.RoleAgent, User: "ada"}), n.Commands.Calls
		must(calls.OpenTurn(n.ctx, agent, "idle", api.OpenTurn{}))
		n.performTasks()
		time.Sleep(onceward.IdleAfter.Duration())
		for i := range onceward.MaxOpenTurnsOfAgent {
			must(calls.OpenTurn(n.ctx, agent, strconv.Itoa(i), api.OpenTurn{}))
		}
		resume := func() error {
			return errOf(calls.Submit(n.ctx, agent, "idle", api.Submit{Key: "k", Tool: "tool"}, queries.Wait{}))
		}
		assert.Equal(t, onceward.CodeLimitReached, onceward.CodeOf(errOf(calls.OpenTurn(n.ctx, agent, "more", api.OpenTurn{}))))
		assert.Equal(t, onceward.CodeLimitReached, onceward.CodeOf(resume()))
		must(calls.EndTurn(n.ctx, agent, "0"))
		require.NoError(t, resume())
	})
}

func TestWaitsThatAreWokenInVainArePaidFor(t *testing.T) {
	onNode(t, func(t *testing.T, n node) {
		var gate admission.Controller
		var waits sync.WaitGroup
		waiter := n.key(api.CreateKey{Role: onceward.RoleAgent, User: "ada"})
		for range onceward.MaxWaits {
			ticket := must(gate.Admit(n.ctx, waiter.Principal, admission.Ordinary, 0))
			waits.Go(func() {
				defer ticket.Close()
				assert.NoError(t, n.Queries.Calls.AwaitApproval(n.ctx, waiter, "", api.Paging{}, queries.Wait{For: onceward.Minute, Ticket: ticket}))
			})
		}
		for i := range 2 { // another agent's calls wake them all, and end none
			synctest.Wait()
			n.agentWith(strconv.Itoa(i), api.Submit{Approval: true})
		}
		synctest.Wait()
		began := time.Now()
		must(gate.Admit(n.ctx, waiter.Principal, admission.Ordinary, 0)).Close()
		assert.GreaterOrEqual(t, time.Since(began), (3*onceward.MaxWaits-onceward.WorkInBurst)*time.Second/onceward.WorkPerSecond)
		waits.Wait()
	})
}
