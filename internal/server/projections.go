package server

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/activity"
	"github.com/onceward/onceward/projections/calls"
	"github.com/onceward/onceward/projections/merkle"
)

// sqlProjections are those that every node keeps.
func sqlProjections() []projections.Projection {
	return []projections.Projection{
		calls.Projection(),
		activity.Projection(),
		merkle.Projection(),
	}
}

// OfflineProjections returns the projections of a store, for use without a broker.
func (s *Storage) OfflineProjections(log zerolog.Logger) *projections.Set {
	return s.projections(nil, log)
}

func (s *Storage) projections(node projections.Node, log zerolog.Logger) *projections.Set {
	return projections.New(projections.Config{Store: s.Store, DB: s.Views, Projections: sqlProjections(), Node: node, Log: log})
}

func addProjections(ctx context.Context, n *Node) error {
	n.Projections = n.projections(n.Broker, n.Config.Log)
	n.Calls, n.Activity = calls.NewView(n.Projections), activity.NewView(n.Projections)
	n.Broker.Queries.Calls.Questions.List = n.Calls.List
	n.Broker.Queries.CallLists.View = n.Calls
	n.routes.Projections = n.Projections
	n.addLoop(n.Projections.Run)
	return n.Projections.Open(ctx)
}
