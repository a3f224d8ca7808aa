package projections

import (
	"context"
	"errors"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// indexName stands for the store's index of streams. It is derived from the log
// too, so it is checked and rebuilt under that name, though it has no generations.
const indexName = "index"

func (s *Set) checkIndex(ctx context.Context, head events.Position) (api.ProjectionCheck, error) {
	r := report{Name: indexName, Position: int64(head)}
	err := s.store.CheckIndex(ctx, head, func(fault string) { r.add("%s", fault) })
	return api.ProjectionCheck(r), err
}

// IndexFault checks the store's index of streams as far as a position, and describes the first damage, if there is any.
func (s *Set) IndexFault(ctx context.Context, until events.Position) (string, error) {
	found, err := s.checkIndex(ctx, until)
	if found.Differences == 0 {
		return "", err
	}
	return found.Examples[0], err
}

// repairIndex carries out a request to rebuild the index. A rebuild makes appends
// wait, so it is done only if a check finds damage, and is not tried again if it fails.
func (s *Set) repairIndex(ctx context.Context) error {
	asked := s.indexRequests.Load()
	if asked == 0 {
		return nil
	}
	defer s.indexRequests.Add(-asked)
	head, err := s.store.Log.Head(ctx)
	var found api.ProjectionCheck
	if err == nil {
		found, err = s.checkIndex(ctx, head)
	}
	if err == nil && found.Differences > 0 {
		err = errDatabaseIndex
		if s.store.Index != nil {
			err = s.store.Index.Rebuild(ctx)
		}
	}
	s.note(ctx, taskID{indexName, building}, err)
	return err
}

var errDatabaseIndex = errors.New("the database's own index of streams is damaged: rebuild it with the database's tools " +
	"(on PostgreSQL, REINDEX TABLE onceward_events), or restore a backup")

// indexStatus returns the index's line in the list, which it has only during a rebuild and after a failed one.
func (s *Set) indexStatus(head events.Position) []api.Projection {
	status := api.Projection{Name: indexName, Head: int64(head), Rebuild: &api.Rebuild{Generation: 1}}
	underWay := s.indexRequests.Load() > 0 // read first, since a failure is noted before the request ends
	if err := s.failure(indexName); err != nil {
		status.Failure = err.Error()
	} else if !underWay {
		return nil
	}
	return []api.Projection{status}
}
