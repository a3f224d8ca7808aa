package desktop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/adrg/xdg"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/files"
	"github.com/onceward/onceward/desktop/internal/terminal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/userpath"
)

// misnamedPolicy matches the names under which an editor may save policy.toml.
var misnamedPolicy = regexp.MustCompile(`(?i)^policy\.(toml(\.txt|\.toml)?|txt) *$`)

// setup is what Options and their policy file add up to. Its paths are absolute.
type setup struct {
	stateDir string
	// policyFile is empty if there is none.
	policyFile string
	policy     policy.Policy
	fileTools  tool.Set
	// protected files and folders are out of reach of the file tools and the sandbox.
	protected []string
	// defaultRoot is set if nobody named a root.
	defaultRoot bool
}

// Explain returns the ruling that Run would make on one call of a built-in tool or an app's own,
// and the policy file that it would use, if any. It runs nothing but the sandbox's self-test, and needs no server.
func Explain(options Options, toolName string, args api.JSON) (ruling policy.Ruling, policyFile string, err error) {
	s, err := options.setup()
	if err != nil {
		return ruling, "", err
	}
	for _, t := range slices.Concat(options.Tools, tool.Set{terminal.New(s.policy.Shell, s.policy.Roots, nil)}, s.fileTools) {
		if t.Name == toolName {
			return s.policy.WithSandbox(s.policy.Judge(t, args), t, args, policy.Circumstances{Unavailable: s.trySandbox}), s.policyFile, nil
		}
	}
	return ruling, "", fmt.Errorf("there is no tool %q", toolName)
}

func (o Options) setup() (s setup, err error) {
	if s.stateDir, err = stateDirOf(o.StateDir); err != nil {
		return s, err
	}
	if s.policyFile, err = findPolicy(o.PolicyFile, s.stateDir); err != nil {
		return s, err
	}
	if s.policyFile != "" {
		if s.policy, err = policy.Load(s.policyFile); err != nil {
			return s, err
		}
	}
	named := slices.Concat(o.Roots, s.policy.Roots)
	s.defaultRoot = len(named) == 0
	if s.policy.Roots, err = folders(named); err != nil {
		return s, err
	}
	if s.policy, err = s.policy.Allowing(o.Allow...); err != nil {
		return s, err
	}
	s.policy = s.policy.Prepared()
	protected := slices.Concat(o.Protected, []string{s.stateDir, cmp.Or(s.policyFile, filepath.Join(s.stateDir, policyFile))})
	for i := range protected {
		if protected[i], err = userpath.Absolute(protected[i]); err != nil {
			return s, err
		}
	}
	s.protected, s.fileTools = protected, files.Tools(s.policy, protected)
	for i, t := range s.fileTools {
		s.fileTools[i].Sandbox = t.Name == api.WriteFileTool || t.Name == api.EditFileTool
	}
	// Starting in the home folder, or above it, is not a choice to share all of it unasked.
	if s.defaultRoot && holdsHome(s.policy.Roots[0]) {
		for i := range s.fileTools {
			t := &s.fileTools[i]
			t.Reads, t.ReadOnly = t.Reads || t.ReadOnly, false
		}
	}
	return s, s.policy.CheckNames(slices.Concat(o.Tools, tool.Set{{Name: onceward.TerminalTool}}, s.fileTools))
}

// findPolicy returns the policy file to load. It returns none only if nothing suggests that the person meant to have one.
func findPolicy(given, stateDir string) (string, error) {
	if given != "" {
		return userpath.Absolute(given)
	}
	path := filepath.Join(stateDir, policyFile)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, nil // Load says what is wrong with it, if anything
	}
	for dir := stateDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		leadsTo, notLink := os.Readlink(dir)
		if _, err := os.Stat(dir); err != nil && notLink == nil {
			return "", fmt.Errorf("cannot look for the policy file: %s is a link to %s, which is missing", dir, leadsTo)
		}
	}
	entries, _ := os.ReadDir(stateDir) // it need not exist yet
	for _, entry := range entries {
		if misnamedPolicy.MatchString(entry.Name()) {
			return "", fmt.Errorf("%q in %s would not be read as the policy; rename it to %s, or remove it", entry.Name(), stateDir, policyFile)
		}
	}
	return "", nil
}

// folders makes paths absolute, and checks them. With none it returns the working directory.
func folders(paths []string) (absolute []string, err error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		if path == "" { // as from --root "$UNSET", which would share the working directory
			return nil, errors.New("a root is empty; name a folder, or write . for this one")
		}
		if path, err = userpath.Absolute(path); err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("the root %s is not a folder; create it, or name another", path)
		}
		absolute = append(absolute, path)
	}
	return absolute, nil
}

// holdsHome reports whether a folder is the user's home or lies above it. Folders are
// compared by identity, since either path may pass through a link or differ in letter case.
func holdsHome(folder string) bool {
	homes := []string{xdg.Home, policy.Real(xdg.Home)}
	if account, err := user.Current(); err == nil { // $HOME may be unset, or another's under sudo
		homes = append(homes, policy.Real(account.HomeDir))
	}
	root, err := os.Stat(folder)
	if err != nil {
		return true
	}
	return slices.ContainsFunc(homes, func(dir string) bool {
		for ; ; dir = filepath.Dir(dir) {
			if info, err := os.Stat(dir); err == nil && os.SameFile(root, info) {
				return true
			} else if dir == filepath.Dir(dir) {
				return false
			}
		}
	})
}

// PolicyPath returns the policy file that Run would load, or where it would look for one.
func PolicyPath(options Options) (string, error) {
	stateDir, err := stateDirOf(options.StateDir)
	if err != nil {
		return "", err
	}
	found, err := findPolicy(options.PolicyFile, stateDir)
	return cmp.Or(found, filepath.Join(stateDir, policyFile)), err
}
