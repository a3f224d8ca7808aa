package desktop

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/wake"
)

// registerGap keeps a flapping tool source from spending the user's rate limit.
const registerGap = 250 * time.Millisecond

// stayRegistered registers the device, calls first, and registers again whenever
// the tools change or the server has forgotten it. It returns nil when ctx ends.
func (e *Executor) stayRegistered(ctx context.Context, first func()) error {
	for _, source := range e.config.Tools {
		// Taken before the first registration reads the tools, so that no change falls between.
		if _, changed := source.Tools(); changed != nil {
			e.tasks.Go(func() { e.watchTools(source, changed) })
		}
	}
	for {
		err := e.register(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		case first != nil:
			first()
			first = nil
		}
		wake.Up(e.mustPull)
		if !sleep.For(ctx, registerGap) {
			return nil
		}
		select {
		case <-e.mustRegister:
		case <-ctx.Done():
			return nil
		}
	}
}

func (e *Executor) watchTools(source tool.Source, changed <-chan struct{}) {
	for {
		select {
		case <-changed:
			_, changed = source.Tools()
			wake.Up(e.mustRegister)
		case <-e.working.Done():
			return
		}
	}
}

func (e *Executor) register(ctx context.Context) error {
	for pauses, warned := newPauses(), false; ; warned = true {
		timings, err := attempt(ctx, e, func(ctx context.Context) (api.Registered, error) {
			return e.registerWhatFits(ctx, e.registration())
		})
		// An answer with no code is a proxy's, which may pass. Before the first success it is a wrong address.
		final := onceward.CodeOf(err) != "" || e.pullEvery.Load() == 0
		switch status := client.StatusOf(err); {
		case err == nil && timings.ProtocolVersion != api.ProtocolVersion:
			return fmt.Errorf("the server speaks version %d of the device protocol, and this desktop version %d; upgrade the older of the two",
				timings.ProtocolVersion, api.ProtocolVersion)
		case err == nil && !timings.Enabled && e.pullEvery.Load() == 0: // later, the turns that are bound must finish
			return ErrDisabled
		case err == nil:
			e.renewEvery.Store(int64(cmp.Or(timings.LeaseRenew, 20*onceward.Second).Duration()))
			e.pullEvery.Store(int64(cmp.Or(timings.Reconcile, 10*onceward.Second).Duration()))
			e.idlePullEvery.Store(int64(timings.IdleReconcile.Duration()))
			return nil
		case final && status == http.StatusUnauthorized:
			return ErrSignedOut
		case final && status == http.StatusConflict:
			return ErrRevoked
		case final && refused(err):
			return fmt.Errorf("register this device: %w", err)
		case !warned && ctx.Err() == nil:
			e.config.Log.Warn().Err(err).Msg("cannot reach the server; trying until it answers")
		}
		if !sleep.For(ctx, e.pause(pauses, err)) {
			return ctx.Err()
		}
	}
}

// registration lists every tool that the policy does not deny outright.
func (e *Executor) registration() api.Register {
	const maxName, maxVersion = 128, 64
	device := api.Register{
		Platform: runtime.GOOS + "/" + runtime.GOARCH, Approvals: e.config.Policy.Approvals,
		Capabilities: onceward.Capabilities{Executor: api.ProtocolVersion}, Tools: []api.Tool{}, Ordered: true,
	}
	device.Name, _ = api.CutUnits(e.config.Name, maxName)
	device.AppVersion, _ = api.CutUnits(e.config.Version, maxVersion)
	rules, seen := e.config.Policy, map[string]bool{}
	for t := range e.tools {
		if seen[t.Name] || rules.ForTool(t) == policy.Deny {
			continue
		}
		if seen[t.Name] = true; len(device.Tools) == onceward.MaxTools {
			e.config.Log.Warn().Int("limit", onceward.MaxTools).Msg("too many tools; the last are left out")
			break
		}
		gated := rules.Gates(t)
		device.Tools = append(device.Tools, api.Tool{
			Name: t.Name, Description: t.Description, InputSchema: t.InputSchema,
			Title: t.Title, Annotations: t.Annotations, ReadOnly: t.ReadOnly || t.Reads,
			Sandbox: t.Sandbox && e.config.sandboxing.isAvailable(), Approval: gated, PerCall: gated && (rules.ForTool(t) == policy.Allow || rules.MayAllow(t)), Unavailable: t.Unavailable,
		})
		can := &device.Capabilities
		can.Terminal = can.Terminal || t.Name == onceward.TerminalTool
		can.LocalFiles = can.LocalFiles || strings.Contains(t.Name, "_local_file")
		can.Browser = can.Browser || strings.HasPrefix(t.Name, "browser_")
	}
	return device
}

// tools yields the tools of every source, as they are now.
func (e *Executor) tools(yield func(tool.Tool) bool) {
	for _, source := range e.config.Tools {
		tools, _ := source.Tools()
		for _, t := range tools {
			if !yield(t) {
				return
			}
		}
	}
}
