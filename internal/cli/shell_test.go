package cli

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
)

func TestARealShellReadsBackEveryArgument(t *testing.T) {
	word := rapid.StringOfN(rapid.RuneFrom([]rune("a=-~#!$`'\"\\ \t\n*?[]{},;&|<>()%é\x01")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 8).Draw(t, "words")
		line, err := commandLine(append([]string{"printf", `%s\0`}, words...), api.Device{})
		require.NoError(t, err)
		printed, err := exec.Command("sh", "-c", line).Output()
		require.NoError(t, err)
		require.Equal(t, strings.Join(words, "\x00")+"\x00", string(printed))
	})
}

func TestTheFirstArgumentIsAlwaysAProgram(t *testing.T) {
	for _, program := range []string{"A=b", "if", "!"} {
		line, err := commandLine([]string{program, "true"}, api.Device{})
		require.NoError(t, err)
		assert.EqualError(t, exec.Command("sh", "-c", line).Run(), "exit status 127", line)
	}
}

func TestWindowsGetsNoPOSIXQuotes(t *testing.T) {
	windows := api.Device{Platform: "windows/amd64"}
	line, err := commandLine([]string{"git", "status"}, windows)
	require.NoError(t, err)
	assert.Equal(t, "git status", line)
	_, err = commandLine([]string{"echo", "a & b"}, windows)
	assert.ErrorContains(t, err, "as one argument")
}
