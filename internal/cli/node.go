package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/site"
	"github.com/onceward/onceward/internal/timetext"
)

// nodeFlags configure a server, under both serve and up.
type nodeFlags struct {
	Listen      string   `default:"127.0.0.1:7420" help:"The address to listen on. Port 0 picks a free one."`
	PublicURL   string   `name:"public-url" placeholder:"URL" help:"Where people reach this server, for the links that it makes (default: the address of each request)."`
	AllowOrigin []string `placeholder:"ORIGIN" help:"A web origin whose pages may call the API. Repeat it for more."`
	AdminKey    string   `placeholder:"KEY" help:"The first admin key (default: one made in the data folder)."`
	RateLimit   uint32   `default:"${rate_limit}" help:"Requests that one user's desktops may make in a burst, and each minute. 0 means no limit."`
	StatusURL   string   `name:"status-url" placeholder:"URL" help:"Where to ask after a detached execution. It holds {executionId}."`
	Retention   span     `placeholder:"PERIOD" help:"How long to keep arguments, results and titles, such as 30d or 12h (default: for ever)."`
	logFlags

	storeFlags `group:"Storage"`

	timingFlags `group:"Timing"`

	publishFlags `group:"Publishing"`
}

type timingFlags struct {
	PickupWindow    span `default:"${pickup_window}" help:"How long a desktop has to claim a call."`
	Lease           span `default:"${lease}" help:"How long a claim lasts unless it is renewed."`
	OfflineAfter    span `default:"${offline_after}" help:"The silence after which a desktop counts as offline."`
	ApprovalTimeout span `default:"${approval_timeout}" help:"How long a person has to answer."`
}

func nodeDefaults() kong.Vars {
	return kong.Vars{
		"data":             defaultDataDir(),
		"rate_limit":       strconv.Itoa(httpapi.DefaultRateLimit),
		"pickup_window":    server.DefaultPickupWindow.String(),
		"lease":            server.DefaultLease.String(),
		"offline_after":    server.DefaultOfflineAfter.String(),
		"approval_timeout": server.DefaultApprovalTimeout.String(),
	}
}

// span is a duration of a millisecond or more.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, ok := timetext.ParseDuration(string(text))
	if !ok || d < time.Millisecond {
		return fmt.Errorf("want a duration of at least 1ms, with its unit, such as 30s or 5m, not %q", text)
	}
	*s = span(d)
	return nil
}

func (f nodeFlags) config(log zerolog.Logger) (server.Config, error) {
	storage, err := f.storage()
	if err != nil {
		return server.Config{}, err
	}
	config := server.Config{
		StorageConfig:  storage,
		AdminKey:       strings.TrimSpace(f.AdminKey),
		PublicURL:      f.PublicURL,
		AllowedOrigins: f.AllowOrigin,
		StatusURL:      f.StatusURL,
		Retention:      time.Duration(f.Retention),
		RateLimit:      int(f.RateLimit),
		Publish:        f.receivers(),
		Version:        version(),
		Log:            log,
		Broker: server.BrokerConfig{
			PickupWindow:    time.Duration(f.PickupWindow),
			Lease:           time.Duration(f.Lease),
			OfflineAfter:    time.Duration(f.OfflineAfter),
			ApprovalTimeout: time.Duration(f.ApprovalTimeout),
		},
	}
	return config, nil
}

// listening is an open node that has its port, and that local commands can find.
type listening struct {
	*server.Node
	listener net.Listener
	// url reaches the node from this computer.
	url         string
	withdraw    func()
	flushTraces func()
}

func listen(ctx context.Context, address string, config server.Config) (*listening, error) {
	tracing, flushTraces, err := exportTraces(ctx, "onceward", config.Log)
	if err != nil {
		return nil, err
	}
	config.Tracing = tracing
	node, err := server.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%w; choose another address with --listen", err), node.Close())
	}
	l := &listening{Node: node, flushTraces: flushTraces, listener: listener, url: site.LocalURL(listener, config.TLS != nil)}
	if l.withdraw, err = announce(ctx, config.Data, l.url); err != nil {
		// A node on a shared database needs no folder, and may have a read-only disk.
		config.Log.Warn().Err(err).Msg("commands on this computer will need --server and --key")
		l.withdraw = func() {}
	}
	return l, nil
}

// serve answers until ctx ends, and then shuts the node down and closes it.
func (l *listening) serve(ctx context.Context) error {
	err := l.Serve(ctx, l.listener)
	l.withdraw()
	l.flushTraces()
	return errors.Join(err, l.Close())
}
