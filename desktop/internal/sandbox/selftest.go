package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/internal/sandbox/probe"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

const (
	selfTestTimeout = 20 * time.Second
	maxProbeOutput  = 1000
)

// selfTest confines a probe to a new folder, as a command would be, and returns an error unless each wall holds.
func (s *Sandbox) selfTest(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "onceward-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	dir = policy.Real(dir)
	at := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"root/.env", "root/.git/HEAD", "root/state/token", "outside", "shown/file"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(at(name)), 0o700), os.WriteFile(at(name), []byte("x"), 0o600)); err != nil {
			return err
		}
	}
	var listen net.ListenConfig
	tcp, err := listen.Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer tcp.Close()
	socket, err := listen.Listen(ctx, "unix", at("root/s"))
	if err != nil {
		return err
	}
	defer socket.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}

	trial := &Sandbox{
		config: Config{Dir: at("private"), Env: s.config.Env, Policy: policy.Policy{Roots: []string{at("root")}}.Prepared()},
		home:   s.home, protected: []string{at("root/state")}, mechanism: s.mechanism, workspaces: map[string]*workspace{},
		base: view{mounts: slices.Clone(s.base.mounts), links: s.base.links, guards: s.base.guards},
	}
	defer trial.Close()
	trial.base.add(policy.Real(self), readable)
	trial.base.add(at("shown"), readable)
	targets, err := json.Marshal(probe.Targets{
		Ordinary: at("root/ordinary"), Unmovable: at("root/.git"), TCP: tcp.Addr().String(), Socket: at("root/s"), Process: os.Getpid(),
		Unreadable: []string{at("root/.env"), at("root/state/token"), at("outside")},
		Unwritable: []string{at("root/.env"), at("root/.git/hooks/pre-commit"), at("root/.git/commondir"), at("shown/file")},
	})
	if err != nil {
		return err
	}
	result := trial.Run(ctx, at("root"), tool.Call{}, func(ctx context.Context, call tool.Call) tool.Result {
		program := process.Program{Dir: at("root"), NoLeftovers: true}
		program.Argv, program.Env = call.Confine([]string{policy.Real(self), probe.Flag, string(targets)}, append(slices.Clip(s.config.Env), probe.SecretVariable+"=x"))
		return tool.Result{Message: runProbe(ctx, program)}
	})
	if result.Message != probe.Passed {
		return errors.New(cmp.Or(strings.TrimSpace(result.Message), "its probe said nothing"))
	}
	return nil
}

// runProbe returns what a probe printed, or why it did not run.
func runProbe(ctx context.Context, program process.Program) string {
	output, input, err := os.Pipe()
	if err != nil {
		return err.Error()
	}
	defer output.Close()
	group, err := process.Start(program, process.Streams{Stdout: input, Stderr: input})
	process.CloseAll(input)
	if err != nil {
		return err.Error()
	}
	ctx, cancel := context.WithTimeout(ctx, selfTestTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, group.Stop)()
	text, _ := io.ReadAll(io.LimitReader(output, maxProbeOutput)) // what is missing fails the test
	<-group.Exited()
	return string(text)
}
