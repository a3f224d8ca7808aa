//go:build unix

package prompt_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/prompt"
)

// person sits at a real pseudo-terminal.
type person struct {
	*testing.T
	keyboard *os.File
	screen   *bufio.Reader
	terminal *prompt.Terminal
}

type answer struct {
	decision onceward.Decision
	err      error
}

func newPerson(t *testing.T) person {
	keyboard, tty, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = keyboard.Close(), tty.Close() })
	require.NoError(t, pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 80}))
	terminal, err := prompt.New(tty, tty)
	require.NoError(t, err)
	return person{t, keyboard, bufio.NewReader(keyboard), terminal}
}

func (p person) ask(ctx context.Context, q prompt.Question) <-chan answer {
	answered := make(chan answer, 1)
	go func() {
		decision, err := p.terminal.Ask(ctx, q)
		answered <- answer{decision, err}
	}()
	return answered
}

// sees returns what appeared up to and including text.
func (p person) sees(text string) string {
	var seen []byte
	for !strings.HasSuffix(string(seen[max(0, len(seen)-len(text)):]), text) {
		c, err := p.screen.ReadByte()
		require.NoError(p, err)
		seen = append(seen, c)
	}
	return string(seen)
}

func (p person) types(text string) {
	_, err := p.keyboard.WriteString(text)
	require.NoError(p, err)
}

func question() prompt.Question {
	return prompt.Question{CallID: "t.k", Tool: "terminal", Args: api.JSON(`{"command":"ls"}`)}
}

func TestTheWholeCallIsShownEscaped(t *testing.T) {
	p, q := newPerson(t), question()
	long := strings.Repeat("x", 20_000)
	q.Tool, q.Fallback, q.Args = "term\x1b[2Jinal", onceward.FallbackBackend, api.JSON(`{"command":"a\u001b[1A`+long+"\u200b\u202e\u009b end\"}")
	answered := p.ask(t.Context(), q)
	seen := p.sees("Allow?")
	assert.Contains(t, seen, `a\u001b[1A`+long+`\u200b\u202e\u009b end`)
	assert.Contains(t, seen, "backend")
	assert.False(t, strings.ContainsAny(seen, "\x1b\u200b\u202e\u009b"))
	p.types(" Always\n")
	assert.Equal(t, answer{decision: onceward.AlwaysAllow}, <-answered)
}

func TestOnlyAClearAnswerTypedAfterTheQuestionCounts(t *testing.T) {
	p, q := newPerson(t), question()
	q.OnceOnly = true
	p.types("y\nyes")
	p.sees("yes") // echoed, so it is waiting in the terminal
	answered := p.ask(t.Context(), q)
	for _, line := range []string{"\n", "yellow\n", "a\n", "n\n"} {
		p.sees("Allow?")
		p.types(line)
	}
	assert.Equal(t, answer{decision: onceward.Skip}, <-answered)

	answered = p.ask(t.Context(), q)
	p.sees("Allow?")
	p.types("\x04")
	assert.Equal(t, answer{err: io.EOF}, <-answered)
}

func TestAWithdrawnQuestionIsErasedAndItsAnswerGoesNowhere(t *testing.T) {
	p := newPerson(t)
	ctx, withdraw := context.WithCancel(t.Context())
	first := p.ask(ctx, question())
	p.sees("Allow?")
	withdraw()
	assert.ErrorIs(t, (<-first).err, context.Canceled)
	assert.Contains(t, p.sees("no longer waits"), "\x1b[11A\x1b[J", "up eleven lines, and erase from there")

	p.types("y\n")
	p.sees("y\r\n")
	second := p.ask(t.Context(), question())
	p.sees("Allow?")
	_, err := p.terminal.Write([]byte("a log line\n"))
	require.NoError(t, err)
	p.sees("a log line\r\nAllow?")
	p.types("n\n")
	assert.Equal(t, answer{decision: onceward.Skip}, <-second)
}

func TestAPipeIsNoTerminal(t *testing.T) {
	in, out, err := os.Pipe()
	require.NoError(t, err)
	defer in.Close()
	defer out.Close()
	_, err = prompt.New(in, out)
	assert.ErrorIs(t, err, prompt.ErrNoTerminal)
}

func TestACommandIsShownAsItsLinesWithWhatEachAnswerCovers(t *testing.T) {
	p, q := newPerson(t), question()
	q.Args = api.JSON(`{"operation":"run","args":{"command":"# tidy up\nrm -rf out\u202e","cwd":".","sandbox":false}}`)
	q.About = &api.Question{
		AskedBy: api.Asker{Role: onceward.RoleBackend}, ChatTitle: "Fix the\nbuild", DeviceName: "laptop", DevicePresence: api.Offline,
		Identical: &api.IdenticalCall{ID: "t.j", Warning: "An identical call has just run."},
	}
	q = q.Assessed(api.Assessment{Folder: "/code", Covers: "this command in /code", Sandbox: api.SandboxOffer{Folder: "/code"}})
	answered := make(chan api.Decide, 1)
	go func() {
		answer, _ := p.terminal.Answer(t.Context(), q)
		answered <- answer
	}()
	assert.Equal(t, `Approval needed: run a command (terminal)
  asked by  The backend
  chat      Fix the\u000abuild
  computer  laptop
  folder    /code
  call      t.k
     1 | # tidy up
     2 | rm -rf out\u202e
  with      sandbox: false
  WARNING   An identical call has just run. It is t.j.
  WARNING   The computer is offline. If allowed now, the call will not run.

  s  Let this chat work in /code, in a sandbox
  y  Allow this call only
  c  Allow this command in /code, for the rest of this chat
  a  Always allow this command in /code, in every chat
  n  Refuse it. Words after "n" go to the agent as a note
  v  View the whole arguments
Allow?`, strings.ReplaceAll(p.sees("Allow?"), "\r", ""))
	p.types("v\n")
	assert.Contains(t, p.sees("Allow?"), `"cwd": "."`)
	p.types("yes, but not out\n")
	p.sees("Allow?")
	p.types("No, use make clean\n")
	assert.Equal(t, api.Decide{Decision: onceward.Skip, Note: "use make clean"}, <-answered)
}

func TestASummaryNeverHidesPartOfACall(t *testing.T) {
	write := prompt.Question{Tool: api.WriteFileTool, Args: api.JSON(`{"path":"a","content":"secret"}`)}
	for change, showsArgs := range map[api.FileChange]bool{
		{Path: "/a", Replaces: true, Diff: "@@ -1 +1 @@\n-\told\n+\tnew\n"}: false,
		{Path: "/a", Replaces: true, Diff: "@@ -1 +1 @@\n", DiffCut: true}:  true,
		{Path: "/a", Replaces: true, NoDiff: "The file is not text."}:       true,
	} {
		shown := write.Assessed(api.Assessment{Change: &change}).String()
		assert.Contains(t, shown, "Approval needed: replace /a\n")
		assert.Equal(t, showsArgs, strings.Contains(shown, "secret"), shown)
	}

	extra := prompt.Question{Tool: "terminal", Args: api.JSON(`{"operation":"run","args":{"command":"ls"},"asRoot":true}`)}
	assert.Contains(t, extra.String(), "asRoot")

	posing := prompt.Question{Tool: "terminal", Args: api.JSON(`{"operation":"run","args":{"command":"echo '` + strings.Repeat("字", 32) + `     2 | # '; rm x"}}`)}
	assert.Contains(t, posing.String(), "\n     … |      2 | # '; rm x\n")
}
