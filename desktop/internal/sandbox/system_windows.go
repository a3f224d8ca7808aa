package sandbox

import (
	"context"
	"errors"
)

const selfTestAdvice = ""

func newMechanism(context.Context, string, func(string) string) (mechanism, error) {
	return nil, errors.New("there is no sandbox on Windows. A desktop that runs under WSL 2 can have one")
}

func stampOf(string) (stamp, bool) { return stamp{}, false }

func mayRead(string) bool { return true }
