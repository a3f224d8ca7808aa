package server

import (
	"context"
	"time"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/audit/history"
)

// indexTimeout is how long a history waits for the calls view, which may be rebuilding.
const indexTimeout = 200 * time.Millisecond

// addAudit must follow addProjections.
func addAudit(_ context.Context, n *Node) error {
	signer, err := export.NewSigner(n.Secret)
	if err != nil {
		return err
	}
	n.routes.Exporter = &export.Exporter{
		Reader:      history.Reader{Log: n.Store.Log, Codec: events.NewCodec(events.Catalogue())},
		Projections: n.Projections, Vault: n.Broker.Vault, Signer: signer,
	}
	n.Broker.Queries.History.Index = func(ctx context.Context, id string) int64 {
		ctx, cancel := context.WithTimeout(ctx, indexTimeout)
		defer cancel()
		firsts, _ := n.Calls.FirstVersions(ctx, id) // without it, the turn is searched
		return firsts[id]
	}
	if n.Config.Retention > 0 {
		n.addLoop(func(ctx context.Context) { n.Broker.Retention.Run(ctx, n.Config.Retention) })
	}
	n.addLoop(n.Broker.Retention.RunOrphanSweep)
	return nil
}
