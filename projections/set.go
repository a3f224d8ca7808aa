package projections

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

// Config is what a Set is made from.
type Config struct {
	Store store.Store
	// DB holds the tables. It is PostgreSQL if the store is shared, and else SQLite.
	DB          *sql.DB
	Projections []Projection
	// Node is nil when no server runs. Reads then bring the tables up to date themselves.
	Node Node
	Log  zerolog.Logger
}

// Node is the running broker whose log a Set follows.
type Node interface {
	Feed() *eventlog.Feed
	View() *live.View
	// Adopt replaces the contents of the node's view by those of one that is not ahead of it.
	Adopt(ctx context.Context, fresh *live.View) error
}

// Set is all the projections of a store, as one node sees them: those in SQL,
// and the live view. It is safe for concurrent use.
type Set struct {
	store    store.Store
	codec    events.Codec
	node     Node
	log      zerolog.Logger
	registry registry
	// projections begins with the live view, whose generations have no tables.
	projections []Projection

	// followed is how far the follower has come, and wanted how far a reader needs it to.
	followed, wanted               atomic.Int64
	flushNow, behind, rebuildAsked chan struct{}
	checking                       chan struct{}
	// adopted is the generation of the live view that the node holds.
	adopted atomic.Int64
	// indexRequests counts the requests to rebuild the index that are not done.
	indexRequests atomic.Int64

	mu       sync.Mutex
	moved    chan struct{}
	failures map[taskID]error
}

// taskID names the work of advancing one projection's generation in one state.
type taskID struct {
	name  string
	state state
}

// New returns a Set. It reads nothing yet.
func New(config Config) *Set {
	return &Set{
		store: config.Store, codec: events.NewCodec(events.Catalogue()), node: config.Node, log: config.Log,
		registry: newRegistry(config.DB, config.Store), projections: append([]Projection{liveView()}, config.Projections...),
		flushNow: make(chan struct{}, 1), behind: make(chan struct{}, 1), rebuildAsked: make(chan struct{}, 1), checking: make(chan struct{}, 1),
		moved: make(chan struct{}), failures: map[taskID]error{},
	}
}

// Open readies the Set of a node that is starting, before Run. It fails if a
// checkpoint is ahead of the log, and waits for no projection to catch up.
func (s *Set) Open(ctx context.Context) error {
	all, head, err := s.survey(ctx)
	if err != nil {
		return err
	}
	g, _ := find(all, liveView(), serving)
	s.adopted.Store(max(g.number, 1))
	return s.noneAhead(all, head)
}

func (s *Set) noneAhead(all []generation, head events.Position) error {
	for _, g := range all {
		if s.needs(g) && g.position > head {
			return live.AheadOfLog(g.name, g.position, head)
		}
	}
	return nil
}

// List returns how each projection stands.
func (s *Set) List(ctx context.Context, who access.Caller) ([]api.Projection, error) {
	if err := who.May(access.Audit); err != nil {
		return nil, err
	}
	inMemory, err := s.livePosition(ctx)
	if err != nil {
		return nil, err
	}
	all, head, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	var list []api.Projection
	for _, p := range s.projections {
		g, _ := find(all, p, serving)
		if p.Name == live.Name {
			if g.position = inMemory; s.node != nil {
				g.number = s.adopted.Load()
			}
			g.number = max(g.number, 1)
		}
		item := api.Projection{Name: p.Name, Version: p.Version, Tables: p.tableNames(), Generation: g.number, Position: int64(g.position), Head: int64(head), Lag: int64(head - g.position)}
		if next, found := find(all, p, building); found {
			item.Rebuild = &api.Rebuild{Generation: next.number, Position: int64(next.position)}
		} else if next, _ := find(all, p, serving); next.number > g.number { // built, and soon adopted
			item.Rebuild = &api.Rebuild{Generation: next.number, Position: int64(next.position)}
		}
		if err := s.failure(p.Name); err != nil {
			item.Failure = err.Error()
		}
		list = append(list, item)
	}
	return append(list, s.indexStatus(head)...), nil
}

// survey reads the checkpoints before the head, so that none is ahead of it but by a fault.
func (s *Set) survey(ctx context.Context) ([]generation, events.Position, error) {
	all, err := s.registry.all(ctx)
	if err != nil {
		return nil, 0, unavailable(err)
	}
	head, err := s.store.Log.Head(ctx)
	return all, head, err
}

// needs reports whether g is one that this binary reads or builds.
func (s *Set) needs(g generation) bool {
	return (g.state == serving || g.state == building) &&
		slices.ContainsFunc(s.projections, func(p Projection) bool { return p.Name == g.name && p.Version == g.version })
}

// named returns the projections with these names, or all if there are none.
func (s *Set) named(names ...string) ([]Projection, error) {
	known := []string{indexName}
	for _, p := range s.projections {
		known = append(known, p.Name)
	}
	asked := map[string]bool{}
	for _, name := range names {
		switch name = normalName(name); {
		case name == "inbox" || name == "slots" || name == "deadlines": // its indexes
			name = live.Name
		case !slices.Contains(known, name):
			return nil, onceward.Refuse(onceward.CodeNotFound, "there is no projection %q; there are %s", name, strings.Join(known, ", "))
		}
		asked[name] = true
	}
	return slices.DeleteFunc(slices.Clone(s.projections), func(p Projection) bool { return len(asked) > 0 && !asked[p.Name] }), nil
}

func normalName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// note records how a task went, logs a new failure, and wakes the readers that wait.
func (s *Set) note(ctx context.Context, d taskID, err error) {
	if ctx.Err() != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.failures[d] == nil {
		s.log.Error().Err(err).Str("projection", d.name).Msg("cannot advance a projection; will keep trying")
	}
	if s.failures[d] = err; err == nil {
		close(s.moved)
		s.moved = make(chan struct{})
	}
}

func (s *Set) failure(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.failures[taskID{name, serving}], s.failures[taskID{name, building}])
}

func (s *Set) nextMove() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.moved
}

// unavailable marks an error of the database.
func unavailable(err error) error {
	if err == nil || onceward.CodeOf(err) != "" || errors.Is(err, store.ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
