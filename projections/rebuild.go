package projections

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/wake"
	"github.com/onceward/onceward/projections/live"
)

// abandonedAfter is how long a generation outlives the last node that needed it:
// one of another release, or one that was killed during a check.
const abandonedAfter = 10 * onceward.Minute

// errOvertaken ends a replay whose generations other nodes are advancing.
var errOvertaken = errors.New("other nodes are doing this")

// Rebuild starts a new generation of the named projections, or of all if it
// names none. The store's index is rebuilt only if it is named. One that is under way goes on from its checkpoint. The work is
// done by Run on any node, or by CatchUp.
func (s *Set) Rebuild(ctx context.Context, who access.Caller, names ...string) error {
	if err := who.May(access.Administer); err != nil {
		return err
	}
	chosen, err := s.named(names...)
	if err != nil {
		return err
	}
	all, head, err := s.survey(ctx)
	if err != nil {
		return err
	}
	for _, p := range chosen {
		if err := s.startRebuild(ctx, p, all, head); err != nil {
			return unavailable(err)
		}
	}
	s.note(ctx, taskID{indexName, building}, nil)
	if slices.ContainsFunc(names, func(name string) bool { return normalName(name) == indexName }) {
		s.indexRequests.Add(1)
	}
	wake.Up(s.rebuildAsked)
	return nil
}

func (s *Set) startRebuild(ctx context.Context, p Projection, all []generation, head events.Position) error {
	if g, underWay := find(all, p, building); underWay && g.position <= head {
		return nil
	} else if underWay {
		if err := s.registry.drop(ctx, g); err != nil {
			return err
		}
	}
	if p.Name == live.Name {
		if err := s.resetLive(ctx, all); err != nil {
			return err
		}
	}
	return s.add(ctx, p, building)
}

// add gives p a generation in a state, unless another node just has.
func (s *Set) add(ctx context.Context, p Projection, in state) error {
	if _, err := s.registry.create(ctx, p, in); !errors.Is(err, errGone) {
		return err
	}
	return nil
}

// CatchUp does the work of Run once, for use when no server runs: it finishes
// every rebuild, and brings every table to the end of the log.
func (s *Set) CatchUp(ctx context.Context) error {
	for {
		if err := s.build(ctx); err != nil {
			return err
		}
		all, head, err := s.survey(ctx)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(all, func(g generation) bool { return s.needs(g) && g.state == building }) {
			return s.catchUpWith(ctx, head)
		}
	}
}

// build fills the building generations in one pass over the log, and puts each in service.
func (s *Set) build(ctx context.Context) error {
	if err := s.repairIndex(ctx); err != nil {
		return err
	}
	all, err := s.upkeep(ctx)
	if err != nil {
		return err
	}
	var jobs []*job
	for _, p := range s.projections {
		g, found := find(all, p, building)
		if !found {
			continue
		}
		next := s.tableJob(p, g)
		if p.Name == live.Name {
			if next, err = s.liveJob(ctx, g); err != nil {
				return err
			}
		}
		jobs = append(jobs, next)
	}
	if len(jobs) == 0 {
		return nil
	}
	jobs, failed := s.work(ctx, jobs)
	for _, done := range jobs {
		if err := s.registry.promote(ctx, done.generation); errors.Is(err, errGone) {
			continue
		} else if err != nil {
			return err
		}
		s.log.Debug().Str("projection", done.name).Int64("generation", done.number).Msg("built a projection")
		s.note(ctx, taskID{done.name, serving}, nil)
	}
	wake.Up(s.behind)
	_, err = s.upkeep(ctx)
	return errors.Join(failed, err)
}

// catchUpWith brings the serving generations that are short of position to the end of the log.
func (s *Set) catchUpWith(ctx context.Context, position events.Position) error {
	all, err := s.registry.all(ctx)
	var jobs []*job
	for _, p := range s.projections[1:] {
		if g, found := find(all, p, serving); found && g.position < position {
			jobs = append(jobs, s.tableJob(p, g))
		}
	}
	if len(jobs) > 0 {
		_, err = s.work(ctx, jobs)
	}
	return err
}

// job advances one generation during a replay.
type job struct {
	generation
	// apply fails with errOvertaken or errGone if this node should leave the generation alone.
	apply func(context.Context, batch) error
	// result is what apply last returned.
	result error
	// finish, unless nil, is called at the end of the log.
	finish func(context.Context) error
}

func (s *Set) tableJob(p Projection, g generation) *job {
	j := &job{generation: g}
	j.apply = func(ctx context.Context, b batch) error {
		found, err := s.registry.advance(ctx, p, g, b)
		if err == nil && found >= b.end() {
			return errOvertaken
		}
		return err
	}
	return j
}

// work replays the log to its end for the jobs, and returns those that got there.
func (s *Set) work(ctx context.Context, jobs []*job) (done []*job, failed error) {
	from := logEnd
	for _, j := range jobs {
		from = min(from, j.position)
	}
	leaves := func(j *job, err error) bool {
		if errors.Is(err, errOvertaken) || errors.Is(err, errGone) {
			return true
		}
		if s.note(ctx, taskID{j.name, j.state}, err); err != nil {
			failed = errors.Join(failed, fmt.Errorf("projection %s: %w", j.name, err))
		}
		return err != nil
	}
	err := s.replay(ctx, from, logEnd, func(b batch) error {
		var applying sync.WaitGroup
		for _, j := range jobs {
			if b.end() > j.position {
				applying.Go(func() { j.result = j.apply(ctx, b) })
			}
		}
		applying.Wait()
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return b.end() > j.position && leaves(j, j.result) })
		if len(jobs) == 0 {
			return errOvertaken
		}
		return nil
	})
	done = slices.DeleteFunc(jobs, func(j *job) bool {
		if err == nil && j.finish != nil {
			return leaves(j, j.finish(ctx))
		}
		return leaves(j, err)
	})
	return done, failed
}

// upkeep starts the first build of each new projection or version, drops the
// generations that nobody needs, and returns the rest.
func (s *Set) upkeep(ctx context.Context) ([]generation, error) {
	all, err := s.registry.all(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.adopt(ctx, all); err != nil {
		return nil, err
	}
	added := false
	for _, p := range s.projections[1:] {
		_, serves := find(all, p, serving)
		if _, builds := find(all, p, building); !serves && !builds {
			err, added = errors.Join(err, s.add(ctx, p, building)), true
		}
	}
	for _, g := range all {
		idle := s.store.Clock.Now().Sub(g.touched)
		switch {
		case s.needs(g):
			if s.store.Shared && idle > abandonedAfter/4 {
				err = errors.Join(err, s.registry.touch(ctx, g))
			}
		case g.state == retired || idle > abandonedAfter || !s.store.Shared && g.state != checking:
			err = errors.Join(err, s.registry.drop(ctx, g))
		}
	}
	if added && err == nil {
		return s.registry.all(ctx)
	}
	return all, err
}
