package simulation

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/prompt"
	"github.com/onceward/onceward/desktop/tool"
)

// The desktop's policy asks about riskyTool, and about those calls of plainTool that read a secret.
const plainTool, riskyTool = "plain", "risky"

var errDiskFull = errors.New("no space left on device")

// work is the arguments of every call.
type work struct {
	Takes onceward.Millis `json:"takesMs"`
	Fails bool            `json:"fails"`
	// ID is the call's, since a tool's Target is not told it.
	ID string `json:"id"`
	// Secret makes a plain call read a file that the policy asks about.
	Secret bool `json:"secret"`
	// Leaves is how long a process outlives the call.
	Leaves onceward.Millis `json:"leavesMs"`
}

// computer is a person's machine, which starts its desktop again after each crash.
type computer struct {
	w         *world
	name, id  string
	dice      dice
	approvals onceward.Approvals
	parallel  int
	ready     func()
	running   atomic.Pointer[process]
	// forgot is set if it crashed after a write had failed, so that its journal may lack a call.
	forgot atomic.Bool
}

func (c *computer) run() {
	for stored := []byte(nil); ; {
		d := &disk{computer: c, Memory: journal.Memory{Bytes: slices.Clone(stored)}}
		if err := c.serve(d); errors.Is(err, desktop.ErrRevoked) || errors.Is(err, desktop.ErrSignedOut) {
			return
		} else if !errors.Is(err, errCrashed) {
			c.w.must(err)
		}
		if stored = d.Bytes; !c.w.pause(c.w.outside, "restart "+c.name, c.dice.upTo(longestDowntime)) {
			return
		}
	}
}

func (c *computer) serve(d *disk) error {
	w := c.w
	ctx, kill := context.WithCancel(w.outside.ctx)
	defer kill()
	d.p = &process{name: c.name, ctx: ctx, crash: func(dice) {
		w.note("desktop crash", c.name)
		c.forgot.CompareAndSwap(false, d.failed.Load())
		kill()
	}}
	c.running.Store(d.p)
	booted := time.Now().Add(-c.dice.upTo(time.Hour))
	act := func(ctx context.Context, call tool.Call) tool.Result { return c.act(ctx, d.p, call) }
	folder := oneOf(c.dice, "/simulated/a", "/simulated/b") // as when a person starts it somewhere else
	target := func(action tool.Action) func(api.JSON) (tool.Target, error) {
		return func(args api.JSON) (tool.Target, error) {
			var asked work
			err := api.Unmarshal(args, &asked)
			if w.judged(asked.ID, folder); asked.Secret {
				return tool.Target{Action: action, Path: folder + "/.env"}, err
			}
			return tool.Target{Action: action, Path: folder + "/plain"}, err
		}
	}
	executor, err := desktop.New(desktop.Config{
		Server: serverURL, Token: c.name, DeviceID: c.id, Name: c.name, Journal: d, Parallel: c.parallel,
		Tools: []tool.Source{tool.Set{
			{Name: plainTool, ReadOnly: true, Target: target(tool.Reads), Run: act}, {Name: riskyTool, Target: target(tool.RunsIn), Run: act},
		}},
		Policy: policy.Policy{Approvals: c.approvals}, Asker: person{c, d.p}, Ready: func(string) { c.ready() },
		Log: zerolog.Nop(), Transport: network{w, d.p},
		Clock: func() time.Duration {
			c.awaitWake(d.p)
			return time.Since(booted)
		},
		Jitter: func() float64 { return newDice(uint64(time.Now().UnixNano())).Float64() },
	})
	if err != nil {
		return err
	}
	return executor.Run(ctx)
}

// awaitWake holds a goroutine while its computer sleeps. The fake clock cannot
// stop one process's timers, so it is held when it takes a step or reads its clock.
func (c *computer) awaitWake(p *process) {
	var asleep bool
	c.w.locked(func() { asleep = time.Now().Before(p.asleepUntil) })
	if asleep {
		c.w.pause(p, "wake", 0)
	}
}

// act is the real effect of a call.
func (c *computer) act(ctx context.Context, p *process, call tool.Call) tool.Result {
	var asked work
	if c.w.must(call.Decode(&asked)); p.ctx.Err() != nil {
		return tool.Result{Ending: tool.Unknown}
	}
	a := c.w.begin(call.ID, c, path.Dir(call.Target.Path))
	_, err := c.w.take(ctx, step{by: p, what: "run " + call.ID, after: asked.Takes.Duration(), prompt: true})
	if err != nil {
		c.w.pause(p, "tidy up "+call.ID, 30*time.Millisecond)
	}
	c.w.locked(func() { a.slept = p.asleepUntil.After(a.began) })
	switch {
	case err != nil:
		c.w.end(a, "")
		return tool.Result{Ending: tool.CutShort}
	case asked.Fails:
		c.w.end(a, onceward.Failed)
		return tool.Result{Ending: tool.Failed, Message: call.ID}
	default:
		c.w.end(a, onceward.Succeeded)
		if asked.Leaves > 0 {
			return tool.Result{Message: call.ID, Leftovers: c.leaveRunning(p, call.ID, asked.Leaves.Duration())}
		}
		return tool.Result{Message: call.ID}
	}
}

// person answers the questions that a desktop shows, or does not.
type person struct {
	*computer
	p *process
}

func (p person) Ask(ctx context.Context, question prompt.Question) (onceward.Decision, error) {
	luck, err := p.w.take(ctx, step{by: p.p, what: "ask " + question.CallID, after: 100 * time.Millisecond})
	if err != nil || luck.chance(0.3) {
		return "", prompt.ErrNoTerminal
	}
	decision := anyDecision(luck.dice)
	p.w.consent(question.CallID, decision, true)
	return decision, nil
}

func anyDecision(d dice) onceward.Decision {
	return oneOf(d, onceward.Allow, onceward.Allow, onceward.Allow, onceward.AllowChat, onceward.AlwaysAllow, onceward.Skip, onceward.Skip)
}

// disk holds a journal for one process. A crash or a full disk can tear a write.
type disk struct {
	journal.Memory
	computer *computer
	p        *process
	failed   atomic.Bool
}

func (d *disk) Append(offset int64, frame []byte) error {
	w := d.computer.w
	luck, err := w.take(d.p.ctx, step{by: d.p, what: "write", prompt: true})
	if err != nil {
		return err
	}
	w.must(d.Memory.Append(offset, frame[:luck.IntN(len(frame)+1)]))
	if luck.chance(luck.diskFull) {
		w.note("full disk", d.computer.name)
		d.failed.Store(true)
		return errDiskFull
	}
	if _, err := w.take(d.p.ctx, step{by: d.p, what: "sync"}); err != nil {
		return err
	}
	return d.Memory.Append(offset, frame)
}

func (d *disk) Replace(fill func(io.Writer) error) error {
	if !d.computer.w.pause(d.p, "replace", 0) {
		return errCrashed
	}
	return d.Memory.Replace(fill)
}
