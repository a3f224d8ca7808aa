package simulation

import (
	"context"
	"time"
)

// leftover is a process that outlives its call, but not its desktop.
type leftover struct {
	desktop *process
	stop    context.CancelFunc
	done    chan struct{}
}

func (l *leftover) Done() <-chan struct{} { return l.done }
func (l *leftover) Stop()                 { l.stop() }

// isRunning is false for a call that left nothing.
func (l *leftover) isRunning() bool {
	if l == nil || l.desktop.ctx.Err() != nil {
		return false
	}
	select {
	case <-l.done:
		return false
	default:
		return true
	}
}

func (c *computer) leaveRunning(p *process, id string, lasts time.Duration) *leftover {
	ctx, stop := context.WithCancel(p.ctx)
	l := &leftover{desktop: p, stop: stop, done: make(chan struct{})}
	c.w.history.mu.Lock()
	defer c.w.history.mu.Unlock()
	c.w.leftovers[id] = l
	go func() {
		defer close(l.done)
		if _, err := c.w.take(ctx, step{by: p, what: "outlive " + id, after: lasts, prompt: true}); err != nil {
			c.w.pause(p, "end leftovers of "+id, 30*time.Millisecond)
		}
	}()
	return l
}
