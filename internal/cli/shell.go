package cli

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/onceward/onceward/api"
)

// commandLine returns the line that makes a device's shell run argv. One
// argument alone is taken to be that line already.
func commandLine(argv []string, on api.Device) (string, error) {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = quote(arg)
	}
	switch line := strings.Join(words, " "); {
	case len(argv) == 1:
		return argv[0], nil
	case strings.HasPrefix(on.Platform, "win") && strings.Contains(line, "'"):
		return "", errors.New("each Windows program reads quotes its own way; give the whole command line as one argument")
	case syntax.IsKeyword(argv[0]) && words[0] == argv[0]:
		return `\` + line, nil
	default:
		return line, nil
	}
}

// quote returns word as a POSIX shell reads it back. The quoting of package
// syntax has no POSIX spelling for a line break or a tab.
func quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
