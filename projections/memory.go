package projections

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Each node holds the live view in memory, so its generations have no tables.
// A rebuild keeps its state in a checkpoint of its own, from which it resumes,
// and which every node adopts once the generation serves.
const (
	rebuiltLive = live.Name + ".rebuilt"
	saveEvery   = time.Second
)

func liveView() Projection {
	return Projection{Name: live.Name, Version: live.Version, Apply: func(context.Context, *Tx, []events.Event) error { return nil }}
}

// resetLive prepares for a replay from the start. The view that was never rebuilt is generation 1.
func (s *Set) resetLive(ctx context.Context, all []generation) error {
	if _, found := find(all, liveView(), serving); !found {
		if err := s.add(ctx, liveView(), serving); err != nil {
			return err
		}
	}
	return s.saveLive(ctx, live.New(), rebuiltLive)
}

func (s *Set) liveJob(ctx context.Context, g generation) (*job, error) {
	view, err := s.loadLive(ctx, rebuiltLive)
	if err != nil {
		return nil, err
	}
	progress, saved := s.tableJob(liveView(), g), time.Now()
	j := &job{generation: g}
	j.position = view.Position()
	j.apply = func(ctx context.Context, b batch) error {
		view.Replay(b.from(view.Position()).events)
		if time.Since(saved) > saveEvery {
			if err := s.saveLive(ctx, view, rebuiltLive); err != nil {
				return err
			}
			saved = time.Now()
		}
		// The row only shows progress. It can be on either side of the saved view.
		if err := progress.apply(ctx, batch{events: b.events}); !errors.Is(err, errOvertaken) {
			return err
		}
		return nil
	}
	j.finish = func(ctx context.Context) error { return s.saveLive(ctx, view, rebuiltLive, live.Name) }
	return j, nil
}

// adopt gives the node the live view of a generation that has come into service since it last looked.
func (s *Set) adopt(ctx context.Context, all []generation) error {
	g, _ := find(all, liveView(), serving)
	held, now := s.adopted.Load(), max(g.number, 1)
	if s.node != nil && now != held {
		if err := s.handOver(ctx); err != nil {
			s.note(ctx, taskID{live.Name, serving}, err)
			return err
		}
		s.note(ctx, taskID{live.Name, serving}, nil)
	}
	s.adopted.Store(now)
	return nil
}

func (s *Set) handOver(ctx context.Context) error {
	view, err := s.loadLive(ctx, rebuiltLive)
	if err != nil {
		return err
	}
	if err := s.replay(ctx, view.Position(), logEnd, func(b batch) error { view.Replay(b.events); return nil }); err != nil {
		return err
	}
	if err := s.node.Feed().Reach(ctx, view.Position()); err != nil {
		return err
	}
	if err := s.node.Adopt(ctx, view); err != nil {
		return err
	}
	return s.node.View().Save(ctx, s.store.Checkpoints)
}

// loadLive returns an empty view if there is no checkpoint of this version.
func (s *Set) loadLive(ctx context.Context, name string) (*live.View, error) {
	view := live.New()
	checkpoint, err := s.store.Checkpoints.Load(ctx, name)
	if errors.Is(err, store.ErrAbsent) || err == nil && checkpoint.Version != live.Version {
		return view, nil
	} else if err != nil {
		return nil, err
	}
	if err := view.Restore(checkpoint); err != nil && name != rebuiltLive { // a rebuild starts again instead
		return nil, fmt.Errorf("%w; run `onceward projections rebuild live`", err)
	}
	return view, nil
}

func (s *Set) saveLive(ctx context.Context, view *live.View, names ...string) error {
	checkpoint, err := view.Checkpoint()
	for _, checkpoint.Name = range names {
		if err == nil {
			err = s.store.Checkpoints.Save(ctx, checkpoint)
		}
	}
	return err
}

// livePosition returns that of the node's view or, with no node, of its checkpoint.
func (s *Set) livePosition(ctx context.Context) (events.Position, error) {
	if s.node != nil {
		return s.node.View().Position(), nil
	}
	checkpoint, err := s.store.Checkpoints.Load(ctx, live.Name)
	if errors.Is(err, store.ErrAbsent) || err == nil && checkpoint.Version != live.Version {
		return 0, nil
	}
	return checkpoint.Position, err
}
