//go:build unix

package autostart

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

// Install registers the program and starts it. None may be registered yet.
func Install(program Program) error {
	s, err := serviceOf(program)
	if err != nil {
		return err
	}
	if err = s.Install(); err == nil {
		err = s.Start()
	}
	if err != nil {
		return errors.Join(err, removeDefinition())
	}
	return nil
}

// Remove stops the program, and undoes Install.
func Remove() error {
	s, err := serviceOf(Program{})
	if err != nil {
		return err
	}
	_ = s.Stop() // it need not be running
	return s.Uninstall()
}

// Installed returns the file that registers the program, or "" if there is none.
func Installed() (where string, err error) {
	path, err := definitionPath()
	if err == nil {
		_, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return path, err
}

// removeDefinition cleans up after an Install that failed half way.
func removeDefinition() error {
	_ = Remove() // the service manager may be what failed
	path, err := Installed()
	if path == "" || err != nil {
		return err
	}
	return os.Remove(path)
}

// UntilRemoved returns ctx. Here the service manager stops the program.
func UntilRemoved(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithCancel(ctx)
}
