// Package sandbox confines a command to one folder with the system's own mechanism:
// bubblewrap on Linux, and Seatbelt on macOS.
//
// For each command it works out a [view] of the disk, which the mechanism enforces. A mechanism can
// guard only the paths that exist, so a guarded file that the command creates is set aside when it ends.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/adrg/xdg"

	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// leftoversTimeout bounds the wait for a command's last processes. The supervisor kills them well within it.
const leftoversTimeout = tool.DefaultGrace + time.Second

// Config is what a Sandbox is made of. Its paths are absolute.
type Config struct {
	Policy policy.Policy
	// Protected files and folders are hidden wherever they lie.
	Protected []string
	// Dir is a private folder, for each root's cache and for files that stand in for hidden ones.
	Dir string
	// Env is the environment of an unconfined command. It says where the home folder and the toolchains are.
	Env []string
}

// Sandbox runs confined commands. It is safe for concurrent use.
type Sandbox struct {
	config Config
	home   string
	// roots and protected are real paths.
	roots, protected []string
	mechanism        mechanism
	// base is the part of each view that does not depend on the root.
	base view
	git  gitProgram

	mu         sync.Mutex
	workspaces map[string]*workspace
}

// mechanism is a system's way to confine a process.
type mechanism interface {
	// place returns where a command finds a private folder of the host.
	place(private string) string
	// prepare returns the words that go before a command's own to hold it to v, and the command's temporary folder.
	// Call cleanUp once the command has ended.
	prepare(v view) (prefix []string, temp string, cleanUp func(), err error)
}

// New returns a sandbox that has passed its self-test on this computer.
// Its error is written for the person: why there is none, and what to do.
func New(ctx context.Context, config Config) (*Sandbox, error) {
	s := &Sandbox{config: config, home: policy.Real(cmp.Or(variable(config.Env, "HOME"), xdg.Home)), workspaces: map[string]*workspace{}}
	for _, root := range config.Policy.Roots {
		s.roots = append(s.roots, policy.Real(root))
	}
	for _, path := range config.Protected {
		s.protected = append(s.protected, policy.Real(path))
	}
	s.config.Dir = policy.Real(config.Dir)
	var err error
	if s.mechanism, err = newMechanism(ctx, s.config.Dir, s.findProgram); err != nil {
		return nil, err
	}
	s.git = gitProgram{path: s.findProgram("git"), env: config.Env}
	s.base = s.baseView()
	if err := s.selfTest(ctx); err != nil {
		return nil, fmt.Errorf("the sandbox failed its self-test (%w). %s", err, selfTestAdvice)
	}
	return s, nil
}

// findProgram returns the path of a program on the commands' PATH, or "". The desktop runs it
// unconfined, so it is never one that a confined command could have written.
func (s *Sandbox) findProgram(name string) string {
	for _, dir := range filepath.SplitList(variable(s.config.Env, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) && !s.mayBeWritten(path) {
			return path
		}
	}
	return ""
}

// mayBeWritten reports whether some confined command could change what a path leads to.
// A root that holds the home folder does not count, since no command is confined to one.
func (s *Sandbox) mayBeWritten(path string) bool {
	return slices.ContainsFunc(slices.Concat(s.config.Policy.Roots, s.config.Policy.Sandbox.Writable), func(top string) bool {
		realTop := policy.Real(top)
		return !within(realTop, s.home) && (within(top, path) || within(realTop, path) || within(realTop, policy.Real(path)))
	})
}

// Unfit says why commands cannot be confined to a root, given by its real path, or returns "".
func (s *Sandbox) Unfit(root string) string {
	switch {
	case within(root, s.home):
		return "There is no sandbox for " + root + ", because it holds the home folder. Share a project's own folder with --root."
	case withinAny(s.protected, root):
		return "There is no sandbox for " + root + ", because it belongs to Onceward itself."
	default:
		return ""
	}
}

// Run has run carry out a call, confined to a root that is given by its real path.
// If the sandbox cannot be set up, nothing runs.
func (s *Sandbox) Run(ctx context.Context, root string, call tool.Call, run func(context.Context, tool.Call) tool.Result) (result tool.Result) {
	refuse := func(err error) tool.Result {
		return tool.Refuse(fmt.Errorf("its sandbox could not be set up: %w. %s", err, wayOut))
	}
	if why := s.Unfit(root); why != "" {
		return tool.Refuse(errors.New(why))
	}
	w := s.workspace(root)
	v, err := w.enter(ctx)
	defer func() { result.Message += setAsideNote(w.leave()) }()
	if err != nil {
		return refuse(err)
	}
	prefix, temp, cleanUp, err := s.mechanism.prepare(v)
	if err != nil {
		return refuse(err)
	}
	defer cleanUp()
	call.Confine = func(argv, env []string) ([]string, []string) {
		return slices.Concat(prefix, argv), w.environment(env, temp)
	}
	result = run(ctx, call)
	if result.Leftovers != nil {
		result.Leftovers.Stop()
		select {
		case <-result.Leftovers.Done():
			result.Leftovers = nil
		case <-time.After(leftoversTimeout):
		}
	}
	result.Message += hint(result, v)
	return result
}

// Close releases what watches the roots. No command may be running.
func (s *Sandbox) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.workspaces {
		w.close()
	}
	clear(s.workspaces)
}

func (s *Sandbox) workspace(root string) *workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspaces[root] == nil {
		s.workspaces[root] = newWorkspace(s, root)
	}
	return s.workspaces[root]
}
