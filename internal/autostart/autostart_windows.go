package autostart

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/onceward/onceward/internal/sleep"
)

// A Windows service would run outside the user's session, and by default as the system itself.
const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	// maxRunLine is the longest command line that Windows starts from that key.
	maxRunLine = 260
)

// Install registers the program and starts it. None may be registered yet.
func Install(program Program) error {
	// Under a headless console host, a console program opens no window.
	line := windows.ComposeCommandLine(append([]string{"conhost.exe", "--headless", program.Path}, program.Args...))
	if len(line) > maxRunLine {
		return fmt.Errorf("at login Windows runs a command of at most %d characters, and this has %d; move roots and tools to the policy file", maxRunLine, len(line))
	}
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	if err := key.SetStringValue(name, line); err != nil {
		return err
	}
	command := exec.Command(program.Path, program.Args...)
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
	if err := command.Start(); err != nil {
		return errors.Join(err, key.DeleteValue(name))
	}
	return command.Process.Release()
}

// Remove undoes Install. The program sees that, through UntilRemoved, and stops.
func Remove() error {
	key, err := registry.OpenKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return key.DeleteValue(name)
}

// Installed returns the registry value that registers the program, or "" if there is none.
func Installed() (where string, err error) {
	key, err := registry.OpenKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE)
	if err == nil {
		defer key.Close()
		_, _, err = key.GetStringValue(name)
	}
	if errors.Is(err, registry.ErrNotExist) {
		return "", nil
	}
	return filepath.Join("HKEY_CURRENT_USER", runKey, name), err
}

// UntilRemoved returns a context that ends within a second of Remove.
func UntilRemoved(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for sleep.For(ctx, time.Second) {
			if where, _ := Installed(); where == "" { // a failure to look is not a removal
				cancel()
			}
		}
	}()
	return ctx, cancel
}

// Logs says where a person finds the output of a program with that LogDir.
func Logs(string) string { return "not kept; run `onceward desktop` in a terminal to see it" }
