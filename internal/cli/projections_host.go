package cli

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/projections"
)

// projectionHost is a server, or a store that no server need be running on.
type projectionHost interface {
	Projections(ctx context.Context) ([]api.Projection, error)
	ProjectionRows(ctx context.Context, name, table string) iter.Seq2[api.ProjectionRow, error]
	RebuildProjections(ctx context.Context, names ...string) error
	CheckProjections(ctx context.Context, progress func(position, head int64)) ([]api.ProjectionCheck, error)
	Close()
}

type projectionsFlags struct {
	clientFlags
	DB  string `name:"db" placeholder:"URL" help:"Work on this postgres:// database itself, unless --server is given."`
	Log string `placeholder:"URL" help:"The esdb:// server that holds the log of that database or data folder."`
}

// open prefers the server that is named, then the database that is, then the local server, then its folder.
func (f projectionsFlags) open(ctx context.Context) (projectionHost, error) {
	if _, err := localServer(f.dir()); f.Server != "" || f.DB == "" && err == nil {
		return f.connect()
	}
	if _, err := os.Stat(filepath.Join(f.dir(), "onceward.db")); err != nil && f.DB == "" {
		return nil, fmt.Errorf("there is no store in %s; name another folder with --data, or give --db or --server", f.dir())
	}
	storage, err := server.OpenStorage(ctx, server.StorageConfig{Data: f.dir(), DB: f.DB, LogURL: f.Log, Beside: true}, zerolog.Nop())
	if err != nil {
		return nil, err
	}
	host := &storeHost{storage: storage, set: storage.OfflineProjections(zerolog.Nop())}
	ctx, host.stop = context.WithCancel(ctx)
	host.work, host.working = errgroup.WithContext(ctx)
	return host, nil
}

// storeHost does in this process what a server would.
type storeHost struct {
	storage *server.Storage
	set     *projections.Set
	work    *errgroup.Group
	// working ends if a rebuild fails.
	working context.Context
	stop    context.CancelFunc
}

func (h *storeHost) Projections(ctx context.Context) ([]api.Projection, error) {
	if err := context.Cause(h.working); err != nil {
		return nil, err
	}
	list, err := h.set.List(ctx, access.Server())
	for _, p := range list {
		if p.Failure != "" {
			return nil, h.work.Wait()
		}
	}
	return list, err
}

func (h *storeHost) RebuildProjections(ctx context.Context, names ...string) error {
	err := h.set.Rebuild(ctx, access.Server(), names...)
	if err == nil {
		h.work.Go(func() error { return h.set.CatchUp(h.working) })
	}
	return err
}

func (h *storeHost) CheckProjections(ctx context.Context, progress func(position, head int64)) ([]api.ProjectionCheck, error) {
	return h.set.Check(ctx, access.Server(), func(position, head events.Position) { progress(int64(position), int64(head)) })
}

// Close lets a rebuild that has switched drop the old tables.
func (h *storeHost) ProjectionRows(ctx context.Context, name, table string) iter.Seq2[api.ProjectionRow, error] {
	return func(yield func(api.ProjectionRow, error) bool) {
		for paging := (api.Paging{Limit: api.MaxPageSize}); ; {
			page, err := h.set.Rows(ctx, access.Server(), name, table, paging)
			if err != nil {
				yield(nil, err)
				return
			}
			if slices.ContainsFunc(page.Items, func(row api.ProjectionRow) bool { return !yield(row, nil) }) || page.NextCursor == "" {
				return
			}
			paging.Cursor = page.NextCursor
		}
	}
}

func (h *storeHost) Close() {
	_ = h.work.Wait() // What is left undone, a server does when it starts.
	h.stop()
	_ = h.storage.Close() // All is committed.
}
