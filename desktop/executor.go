// Package desktop runs an agent's tool calls on this computer, each at most
// once, and tells the server truthfully what became of them.
//
// [Run] is the standard desktop: a state folder, a policy file, the shell, file
// tools and local MCP servers. [New] is the executor alone, for an app that
// brings its own tools, storage or way of asking.
package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/prompt"
	"github.com/onceward/onceward/desktop/tool"
)

const (
	// DefaultParallel is how many calls run at once.
	DefaultParallel = 32
	// shutdownGrace is how long a shutdown may spend stopping actions and reporting them.
	shutdownGrace = tool.DefaultGrace + 3*time.Second
)

// Errors that end an executor, because only a person can put them right.
var (
	ErrSignedOut = errors.New("the server does not accept this desktop's session; pair it again, or give it a new token")
	ErrRevoked   = errors.New("this device was revoked, or belongs to another user; pair it again, or give it a new token")
	ErrDisabled  = errors.New("this session may not run calls; create one with the executor on")
)

// Asker puts a question to the person at this computer. [prompt.Terminal] is one.
type Asker interface {
	// Ask is called for one question at a time. Its ctx ends when the call is
	// answered elsewhere or stopped. After an error the call goes on waiting.
	Ask(ctx context.Context, question prompt.Question) (onceward.Decision, error)
}

// Dialog is an Asker that also takes a note with a refusal, and tells the person what came of their answer.
type Dialog interface {
	Asker
	// Answer is called in place of Ask.
	Answer(ctx context.Context, question prompt.Question) (api.Decide, error)
	// Tell shows a sentence. It is called before the next question.
	Tell(sentence string)
}

// Config is what an Executor is made of. The fields up to Tools are required.
type Config struct {
	// Server is an https URL, or an http one on loopback.
	Server string
	// Token is the user's session token.
	Token string
	// DeviceID is a UUID. Keep it for as long as Journal, and no longer.
	DeviceID string
	// Journal must not be shared with another executor.
	Journal journal.Storage
	// Tools are searched in order.
	Tools []tool.Source

	Policy policy.Policy
	// Asker may be nil: a call that asks then waits for an answer from elsewhere.
	Asker Asker
	// Notify, if set, is told of each call that waits while there is no Asker. It must not block.
	Notify func(prompt.Question)
	// Answers, if set, holds the answers that other programs took on this computer.
	Answers *AnswerFolder
	// KeepAwake, if set, is called before each action, and what it returns after it.
	KeepAwake func() (done func())
	// Name defaults to the host's name.
	Name    string
	Version string
	// Parallel defaults to DefaultParallel.
	Parallel int
	// Ready is called once, when the server knows the device and its tools.
	Ready func(deviceID string)
	// Log never receives arguments, results or credentials.
	Log zerolog.Logger
	// Tracing defaults to OpenTelemetry's global provider.
	Tracing trace.TracerProvider

	// Transport defaults to the network.
	Transport http.RoundTripper
	// Clock returns the time since some fixed moment, counting time that the
	// computer spent asleep. It defaults to the system's.
	Clock func() time.Duration
	// Jitter returns a number in [0, 1) to spread retries. It is called concurrently.
	Jitter func() float64

	// sandboxing is the standard desktop's.
	sandboxing *sandboxing
}

// Executor is one device's side of the device protocol.
type Executor struct {
	config  Config
	device  *client.Device
	journal *journal.Journal
	tracer  trace.Tracer

	// working ends when the shutdown begins, and lingering when it must be over.
	working, lingering context.Context
	tasks              sync.WaitGroup

	// mustPull and mustRegister each hold at most one signal.
	mustPull, mustRegister chan struct{}
	// linked fires when the doorbell connects, and severed when every open connection is suspect.
	linked, severed                      broadcast
	renewEvery, pullEvery, idlePullEvery atomic.Int64 // time.Duration
	// losesNoRings is set while the doorbell is on the multiplexed connection, and wasRung if it has rung since the last pull.
	losesNoRings, wasRung atomic.Bool

	active    activeCalls
	questions questions
	// runQueue bounds the calls that run, fetchQueue the undecided ones whose
	// arguments are in memory, and promptQueue those that the Asker is shown.
	runQueue, fetchQueue, promptQueue queue
	claimQueue, uploadQueue           queue
	backgroundQueue                   queue
	outputPace                        *rate.Limiter
}

// New checks config. It does no I/O on the network or the journal.
func New(config Config) (*Executor, error) {
	if err := checkServer(config.Server); err != nil {
		return nil, err
	}
	if config.Token == "" || config.DeviceID == "" || config.Journal == nil {
		return nil, errors.New("a desktop needs a Token, a DeviceID and a Journal")
	}
	options := []client.Option{client.WithoutRetries()}
	if config.Transport != nil {
		options = append(options, client.WithTransport(config.Transport))
	}
	device, err := client.NewDevice(config.Server, config.Token, config.DeviceID, options...)
	if err != nil {
		return nil, err
	}
	config = config.withDefaults()
	return &Executor{
		config: config, device: device, tracer: config.Tracing.Tracer("github.com/onceward/onceward/desktop"),
		mustPull: make(chan struct{}, 1), mustRegister: make(chan struct{}, 1),
		runQueue: queue{limit: config.Parallel}, fetchQueue: queue{limit: parallelFetches}, uploadQueue: queue{limit: parallelUploads}, promptQueue: queue{limit: 1},
		backgroundQueue: queue{limit: maxBackground}, claimQueue: queue{limit: parallelClaims}, outputPace: newOutputPace(),
	}, nil
}

func (c Config) withDefaults() Config {
	host, _ := os.Hostname() // there is a last resort
	c.Name, c.Version = cmp.Or(c.Name, host, "desktop"), cmp.Or(c.Version, "unknown")
	if c.sandboxing == nil {
		c.sandboxing = &sandboxing{unavailable: "This desktop has no sandbox."}
	}
	if c.Parallel <= 0 {
		c.Parallel = DefaultParallel
	}
	if c.Tracing == nil {
		c.Tracing = otel.GetTracerProvider()
	}
	if c.Clock == nil {
		c.Clock = sinceBoot
	}
	if c.Jitter == nil {
		c.Jitter = rand.Float64
	}
	return c
}

// checkServer refuses to send a credential, or take commands, over a network in the clear.
func checkServer(server string) error {
	address, err := url.Parse(server)
	if err != nil || address.Scheme != "http" {
		return nil // the client explains a URL that is malformed
	}
	host := address.Hostname()
	if ip, _ := netip.ParseAddr(host); ip.IsLoopback() || strings.EqualFold(host, "localhost") {
		return nil
	}
	return fmt.Errorf("plain HTTP is refused for %s, which is not this computer; use https://", host)
}

// Run serves calls, through any outage, until ctx ends. Then it stops what is
// running, reports that if it can, and returns nil. Call it once.
func (e *Executor) Run(ctx context.Context) (err error) {
	if e.journal, err = journal.Open(e.config.Journal); err != nil {
		return fmt.Errorf("open the journal: %w", err)
	}
	defer e.journal.Close()
	defer e.device.Close()

	working, stopWork := context.WithCancelCause(context.WithoutCancel(ctx))
	lingering, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	e.working, e.lingering = working, lingering

	err = e.stayRegistered(ctx, func() {
		for _, entry := range e.journal.Unfinished() {
			e.recall(entry)
		}
		e.tasks.Go(e.listen)
		e.tasks.Go(e.reconcile)
		e.tasks.Go(e.watchForWake)
		if e.config.Ready != nil {
			e.config.Ready(e.config.DeviceID)
		}
	})
	stopWork(errShutdown)
	defer time.AfterFunc(shutdownGrace, leave).Stop()
	e.tasks.Wait()
	return err
}
