package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/internal/atomicfile"
	"github.com/onceward/onceward/internal/userpath"
)

type desktopMCPCmd struct {
	Import desktopMCPImportCmd `cmd:"" help:"Add the servers in another MCP client's JSON configuration to the policy file."`
}

type desktopMCPImportCmd struct {
	File   string `arg:"" help:"The configuration, such as .mcp.json or claude_desktop_config.json."`
	Policy string `placeholder:"FILE" help:"The policy (default: policy.toml in the desktop's state folder). It is made if it is missing."`
	State  string `placeholder:"DIR" help:"The state folder of 'onceward desktop'."`
	Up     bool   `env:"-" help:"Add them to the desktop of 'onceward up' instead."`
	dataFlag
	outputFlags
}

func (c *desktopMCPImportCmd) Run(stdio Stdio) error {
	configPath, err := userpath.Absolute(c.File)
	if err != nil {
		return err
	}
	config, err := os.ReadFile(configPath)
	if err != nil {
		return err
	}
	path, err := c.policyPath()
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	updated, outcomes, err := policy.ImportServers(text, filepath.Dir(path), config, configPath)
	if err != nil {
		return err
	}
	if !bytes.Equal(updated, text) {
		if err := savePolicy(path, updated); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		defer stdio.notef("Wrote %s. Restart the desktop to run the servers; their tools ask until the policy allows them.", path)
	}
	for _, outcome := range outcomes {
		if err := c.print(stdio, outcome, describeImported(outcome)); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(outcomes, func(o policy.Imported) bool { return o.Failed }) {
		return errors.New("not every server was added")
	}
	return nil
}

func (c *desktopMCPImportCmd) policyPath() (path string, err error) {
	options := desktop.Options{PolicyFile: c.Policy, StateDir: c.State}
	if c.Up || c.Data != "" && c.State == "" {
		if options, err = underUp(options, c.dir()); err != nil {
			return "", err
		}
	}
	return desktop.PolicyPath(options)
}

func describeImported(o policy.Imported) string {
	line := "Added " + o.Original
	switch {
	case !o.Added:
		return "Skipped " + o.Original + ": " + o.Why
	case o.Name != o.Original:
		line += " as " + o.Name
	}
	if len(o.Ignored) > 0 {
		line += ", ignoring " + strings.Join(o.Ignored, ", ")
	}
	return line
}

// savePolicy changes only the content of a policy file, also through a link. A new one is private, since it may hold keys.
func savePolicy(path string, text []byte) error {
	realPath, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return atomicfile.Create(path, func(file *os.File) error {
			_, err := file.Write(text)
			return err
		})
	} else if err != nil {
		return err
	}
	dir, err := os.OpenRoot(filepath.Dir(realPath))
	if err != nil {
		return err
	}
	defer dir.Close()
	old, err := dir.OpenFile(filepath.Base(realPath), os.O_RDWR, 0) // so that a read-only one is refused
	if err != nil {
		return err
	}
	defer old.Close()
	return atomicfile.Rewrite(dir, filepath.Base(realPath), old, text)
}
