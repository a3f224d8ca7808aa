//go:build unix

package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/desktop/policy"
)

func under(shell string, p policy.Policy) policy.Policy {
	p.Shell = shell
	return p
}

func TestAllowRulesReadALineAsItsShellDoes(t *testing.T) {
	p := parse(t, `commands.allow = ["make *", "test *", "printf *"]`)
	// To dash this is `make a &`, and then the program b.
	const ambiguous = "make a &>/dev/null b"
	expect(t, under("/bin/bash", p), policy.Allow, ambiguous, "make |& make", "test -f 'a[1]'", "printf '[%s]' a")
	expect(t, under("/bin/dash", p), policy.Ask, ambiguous, "make |& make")
	expect(t, under("/bin/bash", p), policy.Ask, "make &>log", "make {fd}>/dev/null", "make <<<a", "make @(a)", `make $'\x41'`, `make $"a"`,
		"time make", `test -v 'a[$(id)]'`, `printf -v 'a[$(id)]' x`)
	for _, other := range []string{"/bin/zsh", "/usr/bin/fish", "/usr/bin/pwsh"} {
		expect(t, under(other, p), policy.Ask, "make")
	}
}

func TestDenyRulesReadALineAsItsShellDoes(t *testing.T) {
	p := parse(t, "tools.terminal = 'allow'\ncommands.deny = ['rm', 'export']")
	expect(t, under("/bin/bash", p), policy.Deny, "cat <(rm x)", "time rm x", "[[ -f x ]] && rm x", "export A=1", "function f { rm x; }")
	expect(t, under("/bin/bash", p), policy.Ask, `$'\x72m' x`, "{rm,x}", "bash <<<'rm x'")
	expect(t, under("/bin/bash", p), policy.Allow, "[[ -f x ]] && diff <(ls a) <(ls b)")
	expect(t, under("/usr/bin/fish", p), policy.Ask, "ls")
}

func TestTheShellMustBeAProgram(t *testing.T) {
	assert.Equal(t, "/bin/sh", parse(t, `shell = "../bin/sh"`).Shell)
	_, err := policy.Parse([]byte(`shell = "bash -e"`), "/config")
	require.ErrorContains(t, err, `shell is "bash -e", which is not a program`)
}
