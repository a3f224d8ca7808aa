package server

import (
	"cmp"
	"context"

	"github.com/onceward/onceward/adapters/mcp"
	"github.com/onceward/onceward/adapters/publish"
	"github.com/onceward/onceward/adapters/telemetry"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

func addPublishers(_ context.Context, n *Node) error {
	publishers, err := publish.New(n.Config.Publish, n.Store, n.Broker.Feed(), n.ShowEvent, n.Config.Log)
	if err != nil {
		return err
	}
	n.routes.Publishers = publishers
	n.addTask(publishers.Run)
	return nil
}

// ShowEvent is a publish.Show. A publisher has no request to go by, so without a public URL its links lead to the node's own address.
func (n *Node) ShowEvent(ctx context.Context, e events.Event) (api.LogEvent, error) {
	return n.Broker.Queries.Events.Show(ctx, e, cmp.Or(n.Site.PublicURL(), n.localURL))
}

func addMCP(_ context.Context, n *Node) error {
	config := n.Broker.MCPConfig()
	config.Version, config.Gate, config.Site = n.Config.Version, n.oauth, n.Site
	n.mounts["/mcp"] = mcp.NewHandler(config)
	return nil
}

// addTelemetry comes after the features that it measures.
func addTelemetry(_ context.Context, n *Node) error {
	metrics := telemetry.NewMetrics(telemetry.Gauges{
		DevicesConnected: n.Broker.doorbell.Connected, Head: n.Store.Log.Head,
		Projections: n.projectionPositions, Publishers: n.routes.Publishers.List,
	})
	n.Broker.observer.Store(new(Observer(metrics)))
	n.routes.Metrics = metrics.Handler()
	if n.Config.Tracing != nil {
		n.routes.Tracer = n.Config.Tracing.Tracer("github.com/onceward/onceward/internal/server")
	}
	return nil
}

func (n *Node) projectionPositions(ctx context.Context) (map[string]events.Position, error) {
	positions := map[string]events.Position{live.Name: n.Broker.Feed().Position()}
	stored, err := n.Projections.List(ctx, access.Server())
	for _, p := range stored {
		positions[p.Name] = events.Position(p.Position)
	}
	return positions, err
}
