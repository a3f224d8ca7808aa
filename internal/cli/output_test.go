package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUsersTextStaysText(t *testing.T) {
	const name = "a\tb\n\x1b[2J\u202e"
	names := table[string]{header: []string{"NAME", "NOTE"}, row: func(s string) []string { return []string{s, ""} }}
	var out, errOut strings.Builder
	stdio := Stdio{Out: &out, Err: &errOut}

	require.NoError(t, names.print(stdio, outputFlags{}, each([]string{name})))
	assert.Equal(t, "NAME                           NOTE\n"+`a\u0009b\u000a\u001b[2J\u202e  -`+"\n", out.String())
	assert.Equal(t, exitFailed, report(stdio, errors.New(name)))
	assert.NotContains(t, errOut.String(), "\x1b")
}

func TestALongTableLosesNoRow(t *testing.T) {
	var out strings.Builder
	rows := table[int]{header: []string{"A", "B"}, row: func(int) []string { return []string{"a", "b"} }}
	require.NoError(t, rows.print(Stdio{Out: &out}, outputFlags{}, each(make([]int, 10*alignedRows+1))))
	assert.Equal(t, 10*alignedRows+1, strings.Count(out.String(), "a  b\n"))
}
