//go:build unix

package terminal_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/internal/terminal"
	"github.com/onceward/onceward/desktop/tool"
)

func TestOnlyItsOwnChatTypesIntoACommand(t *testing.T) {
	shell, ended := terminal.New("", []string{t.TempDir()}, process.Environment()), make(chan tool.Result)
	go func() {
		ended <- shell.Run(t.Context(), tool.Call{ID: "t.1", ChatID: "mine", Args: api.JSON(`{"operation":"run","args":{"command":"read a; echo got $a","tty":true,"call":null}}`)})
	}()
	typeFrom := func(chat string) tool.Result {
		return shell.Run(t.Context(), tool.Call{ChatID: chat, Args: api.JSON(`{"operation":"input","args":{"command":null,"call":"t.1","text":"` + chat + `\n"}}`)})
	}
	assert.Equal(t, tool.NotStarted, typeFrom("other").Ending)
	typed := typeFrom("mine")
	assert.Equal(t, tool.Succeeded, typed.Ending)
	assert.Contains(t, typed.Data.(api.TerminalResult).Stdout, "mine")
	assert.Equal(t, "mine\r\ngot mine\r\n", (<-ended).Data.(api.TerminalResult).Stdout)
}

func TestInputThatCouldNeverBeTypedIsRefused(t *testing.T) {
	shell := terminal.New("", []string{t.TempDir()}, nil)
	for args, why := range map[string]string{
		`{"operation":"input","args":{"call":"t.1"}}`:                                            "have this shape",
		`{"operation":"input","args":{"call":"t.1","text":"y","command":"ls"}}`:                  "have this shape",
		`{"operation":"input","args":{"call":"t.1","text":"` + strings.Repeat("y", 4001) + `"}}`: "the limit is 4000",
		`{"operation":"run","args":{"command":"cat","text":"y"}}`:                                `go with the operation "input"`,
	} {
		assert.ErrorContains(t, shell.Check(api.JSON(args)), why)
	}
}
