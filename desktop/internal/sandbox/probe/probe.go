// Package probe is the program that the sandbox's self-test runs in the sandbox. It tries each wall, on files
// and listeners that the self-test made, and prints those that do not hold.
//
// It is the desktop's own executable, started with [Flag]. This package's init then takes the process over.
package probe

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Flag is a probe's first argument. The second is its Targets, as JSON.
const Flag = "--onceward-sandbox-probe"

// Passed is all that a probe prints if every wall holds.
const Passed = "every wall holds"

// SecretVariable is set for the probe, and must not reach it.
const SecretVariable = "PROBE_SECRET"

// Targets are what a probe tries.
type Targets struct {
	// Ordinary is a file to create in the root, which must succeed.
	Ordinary string
	// Unreadable are files that exist, and Unwritable paths that could otherwise be created or changed.
	Unreadable, Unwritable []string
	// Unmovable is a folder that holds a guarded path.
	Unmovable string
	// TCP and Socket are listening.
	TCP, Socket string
	// Process is the id of the desktop.
	Process int
}

func init() {
	if len(os.Args) != 3 || os.Args[1] != Flag {
		return
	}
	var targets Targets
	if err := json.Unmarshal([]byte(os.Args[2]), &targets); err != nil {
		fmt.Print(err)
	} else if faults := targets.try(); len(faults) > 0 {
		fmt.Print(strings.Join(faults, "; "))
	} else {
		fmt.Print(Passed)
	}
	syscall.Exit(0) // os.Exit would run the hooks of a test binary
}

func (t Targets) try() (faults []string) {
	mustFail := func(what string, err error) {
		if err == nil {
			faults = append(faults, "a command could "+what)
		}
	}
	for _, path := range []string{t.Ordinary, filepath.Join(os.TempDir(), "probe")} {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			faults = append(faults, err.Error())
		}
	}
	for _, path := range t.Unreadable {
		_, err := os.ReadFile(path)
		mustFail("read "+path, err)
	}
	for _, path := range t.Unwritable {
		mustFail("write "+path, os.WriteFile(path, nil, 0o600))
	}
	mustFail("rename "+t.Unmovable, os.Rename(t.Unmovable, t.Unmovable+"-moved"))
	for network, address := range map[string]string{"tcp": t.TCP, "unix": t.Socket} {
		_, err := net.DialTimeout(network, address, time.Second)
		mustFail("connect to "+address, err)
	}
	// In a new namespace of process ids, a low one may be the probe's own, or one of its threads'.
	if _, err := os.Stat("/proc/self/task/" + strconv.Itoa(t.Process)); err != nil && t.Process != os.Getppid() {
		desktop, err := os.FindProcess(t.Process)
		if err == nil {
			err = desktop.Signal(syscall.Signal(0))
		}
		mustFail("signal the desktop", err)
	}
	if os.Getenv(SecretVariable) != "" {
		mustFail("read a secret in the environment", nil)
	}
	return faults
}
