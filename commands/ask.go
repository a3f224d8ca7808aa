package commands

import (
	"cmp"
	"context"
	"encoding/hex"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/store"
)

// Ask records what a call would do on its device, for whoever approves it. With an
// execution token it also takes the call back, unstarted. who comes from AsDevice.
func (c *Calls) Ask(ctx context.Context, who access.Caller, id string, request api.Ask) (api.Asked, error) {
	call, turnID, err := c.Read.LoadCall(ctx, who, id)
	if err = cmp.Or(err, checkAsk(request)); err != nil {
		return api.Asked{}, err
	}
	if call.Runner() != turn.Runner(who.Device) {
		return api.Asked{}, turn.ErrNoCall
	}
	assessed, payload, err := c.sealAssessment(turnID, call, request.Assessment)
	if err != nil {
		return api.Asked{}, err
	}
	ask := turnCommand{Command: turn.Assess{Assessed: assessed}, cause: "ask", content: []store.Payload{payload}}
	if request.ExecutionToken != "" {
		grant, err := c.grantForReturned(ctx, turnID, call, assessed)
		if err != nil {
			return api.Asked{}, err
		}
		ask.Command = turn.Return{Runner: call.Runner(), Token: hashOf(request.ExecutionToken), Assessed: assessed, Anew: request.Anew, Grant: grant}
	}
	result, err := c.Turns.execute(ctx, who, turnID, ask)
	if err != nil {
		return api.Asked{}, err
	}
	if call, err = c.answerFromSandboxGrant(ctx, turnID, result.State.Call(call.Key)); err != nil {
		return api.Asked{}, err
	}
	return api.Asked{State: call.State, QuestionID: call.QuestionID()}, nil
}

func (c *Calls) sealAssessment(turnID string, call *turn.Call, a api.Assessment) (*events.CallAssessed, store.Payload, error) {
	assessed := &events.CallAssessed{OfCall: call.OfCall, Once: a.Once}
	_, _ = hex.Decode(assessed.Scope[:], []byte(api.ScopeDigest(c.saltOf(call.Turn.Device), a))) // it is hex, or empty
	_, _ = hex.Decode(assessed.FileVersion[:], []byte(api.VersionDigest(c.saltOf(call.Turn.Device), a.FileVersion())))
	if a.Once || !turn.SandboxMayCover(call.CallSubmitted) {
		a.Sandbox.Folder = ""
	}
	_, _ = hex.Decode(assessed.Sandbox[:], []byte(a.Sandbox.Digest(c.saltOf(call.Turn.Device))))
	a.Scope, a.Sandbox.Scope = "", ""
	encoded, err := api.Marshal(a)
	if err != nil {
		return nil, store.Payload{}, err
	}
	var payload store.Payload
	assessed.Assessment, payload = c.Vault.Seal(content.OfCall(turnID, call.Turn, call.Key), encoded)
	return assessed, payload, nil
}

func (c *Calls) grantForReturned(ctx context.Context, turnID string, call *turn.Call, assessed *events.CallAssessed) (*events.Grant, error) {
	if grant := c.sandboxGrantFor(turnID, call, assessed); grant != nil {
		return grant, nil
	}
	d, err := c.deviceOf(ctx, turnID, call.Turn)
	if err != nil || !call.IsOpen() || d.Approvals == onceward.ApprovalsLocal {
		return nil, err
	}
	args, err := c.Read.ArgsOf(ctx, turnID, call)
	if err != nil {
		return nil, err
	}
	return c.grantBoundTo(turnID, call, c.scopeOf(call.Turn, call.CallSubmitted, args), assessed.Scope), nil
}

// consentOf tells a device which assessment a call's approval was given for, so
// that it can give the call back if things have changed there.
func (c *Calls) consentOf(call *turn.Call) *api.Consent {
	var scope, fileVersion events.Hash
	sandbox := call.Decided != nil && call.Decided.Decision == onceward.AllowSandboxed
	switch decided := call.Decided; {
	case decided == nil || call.Runner() == turn.Backend:
		return nil
	case decided.By == onceward.ApprovedByGrant:
		grant, stands := c.View.Grant(decided.Under)
		scope, sandbox = grant.AssessedScope(), stands && grant.Scope.IsSandbox()
	case sandbox && call.Assessed != nil: // it covers any change to an ordinary file, whatever was shown
		scope = call.Assessed.Sandbox
	case call.Assessed != nil:
		scope, fileVersion = call.Assessed.Scope, call.Assessed.FileVersion
	case decided.Grant == nil && !sandbox:
		return nil // the person allowed the arguments, once
	}
	consent := &api.Consent{Salt: c.saltOf(call.Turn.Device), Sandbox: sandbox}
	if scope != (events.Hash{}) {
		consent.Scope = hex.EncodeToString(scope[:])
	}
	if fileVersion != (events.Hash{}) {
		consent.FileVersion = hex.EncodeToString(fileVersion[:])
	}
	return consent
}

// saltOf keeps a reader of the log from testing guesses at a device's scopes.
func (c *Calls) saltOf(device string) string {
	salt := c.Vault.Hash("scope salt " + device)
	return hex.EncodeToString(salt[:16])
}

func checkAsk(request api.Ask) error {
	return cmp.Or(
		checkUnits("executionToken", request.ExecutionToken, 0, maxTokenUnits),
		checkUnits("scope", request.Scope, 0, onceward.MaxMessageUnits),
		checkUnits("covers", request.Covers, 0, onceward.MaxMessageUnits),
		checkUnits("why", request.Why, 0, onceward.MaxMessageUnits),
		checkUnits("folder", request.Folder, 0, onceward.MaxMessageUnits),
		checkUnits("sandbox.folder", request.Sandbox.Folder, 0, onceward.MaxMessageUnits),
		checkUnits("sandbox.scope", request.Sandbox.Scope, 0, onceward.MaxMessageUnits),
		checkUnits("sandbox.unavailable", request.Sandbox.Unavailable, 0, onceward.MaxMessageUnits),
		checkChange(request.Change),
	)
}

func checkChange(change *api.FileChange) error {
	if change == nil {
		return nil
	}
	return cmp.Or(
		checkUnits("change.path", change.Path, 1, onceward.MaxMessageUnits),
		checkUnits("change.diff", change.Diff, 0, api.MaxDiffBytes),
		checkUnits("change.noDiff", change.NoDiff, 0, onceward.MaxMessageUnits),
		checkUnits("change.version", change.Version, 0, onceward.MaxMessageUnits),
	)
}
