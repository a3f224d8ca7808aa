package desktop

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/desktop/internal/localmcp"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/internal/terminal"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/prompt"
	"github.com/onceward/onceward/desktop/tool"
)

// serverStartTimeout is how long registration waits for local MCP servers. Slower ones join later.
const serverStartTimeout = 5 * time.Second

// Options describe the standard desktop. A path in them may start with ~.
type Options struct {
	// Server is an https URL, or an http one on loopback. It defaults to the
	// server that the state folder is paired with.
	Server string
	// Give Token or PairingCode, or neither once paired. A paired token is kept
	// in the state folder; a given one is not.
	Token, PairingCode string
	// StateDir defaults to DefaultStateDir.
	StateDir string
	// Roots come before those of the policy file. With none in either, the
	// working directory is the root.
	Roots []string
	// Allow names tools that run without asking. It cannot undo a "deny".
	Allow []string
	// PolicyFile defaults to policy.toml in the state folder, if that exists.
	PolicyFile string
	// Protected files and folders are out of the file tools' reach, as the state
	// folder and the policy file always are.
	Protected []string
	// Secrets are kept out of every command's environment, as the token and the
	// ONCEWARD_ variables always are.
	Secrets []string
	// Tools are an app's own, offered beside the standard ones.
	Tools []tool.Tool
	// OnlyOwnTools leaves out the shell, the file tools and local MCP servers.
	OnlyOwnTools bool
	// Prompt may be nil: a call that asks then waits for an answer from elsewhere.
	Prompt *prompt.Terminal
	// Asker, if set, is an app's own dialog, which is used in place of Prompt.
	Asker Asker

	// These are as in Config.
	Name, Version string
	Log           zerolog.Logger
	Ready         func(deviceID string)
	Notify        func(prompt.Question)
	KeepAwake     func() (done func())
}

// Run is the standard desktop. It returns nil once ctx has ended and its
// commands have been stopped, or an error that says what to put right.
func Run(ctx context.Context, options Options) error {
	if err := checkServer(options.Server); err != nil {
		return err
	}
	// All that can be wrong here is found before a pairing code is spent.
	setup, err := options.setup()
	if err != nil {
		return err
	}
	rules, fileTools := setup.policy, setup.fileTools
	state, err := openState(setup.stateDir)
	if err != nil {
		return err
	}
	defer state.close()
	token, err := state.join(ctx, &options)
	if err != nil {
		return err
	}
	storage := journal.NewFile(state.dir, journalFile)
	defer storage.Close()

	if options.OnlyOwnTools {
		rules.Servers = nil
	}
	env := process.Environment(append([]string{token, state.identity.Pairing.Token}, options.Secrets...)...)
	if env, err = process.WithLoginPath(ctx, env); err != nil {
		options.Log.Warn().Err(err).Msg("cannot read the login shell's PATH, so commands have only the desktop's own")
	}
	servers, stopServers := startServers(ctx, rules.Servers, localmcp.Config{Env: env, StateDir: setup.stateDir, Log: options.Log})
	defer stopServers()
	config := Config{
		Server: options.Server, Token: token, Journal: storage, Policy: rules,
		Tools: append([]tool.Source{tool.Set(options.Tools), tool.Set{terminal.New(rules.Shell, rules.Roots, env)}, fileTools}, servers...),
		Name:  options.Name, Version: options.Version, Log: options.Log, Ready: options.Ready,
		Notify: options.Notify, KeepAwake: options.KeepAwake, Answers: answersIn(setup.stateDir),
	}
	if config.Asker = options.Asker; config.Asker == nil && options.Prompt != nil {
		config.Asker = options.Prompt
	}
	if options.OnlyOwnTools {
		config.Tools = []tool.Source{tool.Set(options.Tools)}
	} else {
		config.sandboxing = setup.startSandboxing(ctx, env, setup.stateDir)
		defer config.sandboxing.close()
		if why := config.sandboxing.unavailable; why != "" {
			options.Log.Warn().Msg(why)
		}
		options.Log.Info().Strs("roots", rules.Roots).Str("policy", cmp.Or(setup.policyFile, "none")).Msg("sharing folders")
	}
	return state.run(ctx, config)
}

// run runs config as the folder's device. A revoked device stays revoked, but a
// new session means that the person wants it back, so it joins as a new device.
func (s *state) run(ctx context.Context, config Config) error {
	ready := config.Ready
	config.Ready = func(deviceID string) {
		if err := s.registered(config.Token); err != nil {
			config.Log.Warn().Err(err).Msg("cannot write to the state folder")
		}
		if ready != nil {
			ready(deviceID)
		}
	}
	for {
		config.DeviceID = s.identity.DeviceID
		executor, err := New(config)
		if err == nil {
			err = executor.Run(ctx)
		}
		if !errors.Is(err, ErrRevoked) || s.identity.Session == "" || !s.isNewSession(config.Token) {
			return err
		}
		if err := s.renew(); err != nil {
			return err
		}
	}
}

// startServers keeps local MCP servers running until stop, which is after the
// executor's calls have ended.
func startServers(ctx context.Context, specs map[string]policy.Server, config localmcp.Config) (sources []tool.Source, stop func()) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	var tried []<-chan struct{}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		server := localmcp.New(name, specs[name], config)
		running.Go(func() { server.Run(life) })
		sources, tried = append(sources, server), append(tried, server.Tried())
	}
	ctx, cancel := context.WithTimeout(ctx, serverStartTimeout)
	defer cancel()
	for _, once := range tried {
		select {
		case <-once:
		case <-ctx.Done():
		}
	}
	return sources, func() { end(); running.Wait() }
}
