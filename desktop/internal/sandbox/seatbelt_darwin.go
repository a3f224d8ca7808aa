package sandbox

import (
	"context"
	"errors"
	"os"

	"github.com/onceward/onceward/desktop/policy"
)

const (
	selfTestAdvice = "Seatbelt does not work inside another sandbox; start the desktop from a terminal or as a service"
	sandboxExec    = "/usr/bin/sandbox-exec"
)

// seatbelt confines a command with a profile. It cannot move or replace a path, so it shows no stand-ins.
type seatbelt struct{}

func newMechanism(context.Context, string, func(string) string) (mechanism, error) {
	if !exists(sandboxExec) {
		return nil, errors.New("the sandbox needs " + sandboxExec + ", which this version of macOS lacks")
	}
	return seatbelt{}, nil
}

func (seatbelt) place(private string) string { return private }

func (seatbelt) prepare(v view) (prefix []string, temp string, cleanUp func(), err error) {
	if temp, err = os.MkdirTemp("", "onceward-sandbox-"); err != nil {
		return nil, "", nil, err
	}
	temp = policy.Real(temp)
	v.add(temp, writable)
	profile, parameters := seatbeltProfile(v)
	prefix = []string{sandboxExec, "-p", profile}
	for _, parameter := range parameters {
		prefix = append(prefix, "-D", parameter)
	}
	return append(prefix, "--"), temp, func() { _ = os.RemoveAll(temp) }, nil // the system clears what is left
}
