package render_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/render"
)

func settled(tool string, outcome onceward.Outcome, message, data string) api.Call {
	return api.Call{ID: "t.k", Tool: tool, State: onceward.Settled, Settlement: &api.Settlement{Outcome: outcome, Message: api.TextOf(message), Data: api.JSON(data)}}
}

func TestAScreenKeepsOnlyWhatAPersonWouldSee(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[1;31mFAILED\x1b[0m é\tx\r\n":         "FAILED é\tx\n",
		"downloading 10%\rdownloading 99%\rdone\n": "done\n",
		"50%\r100%\r": "100%",
		"head\na 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n":                "head\na 2\nb 2\n",
		"a\nb\nc\n\x1b[2F\x1b[Jz\n":                                      "a\nz\n",
		"wait |\b/\b-\bok":                                               "wait ok",
		"\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\a\x1b[?25h": "link",
		"\x1b]0;never ended\nnext\n\x1b[":                                "\nnext\n",
		"old\n\x1b[H\x1b[2Jnew":                                          "new",
		"spin\x1b[1G\x1b[0Kok\x1b[2Cgo":                                  "ok  go",
	} {
		assert.Equal(t, want, render.Screen(output), "%q", output)
	}
}

func TestAScreenIsAlwaysPlainText(t *testing.T) {
	parts := []string{"\x1b", "\x1b[", "\x1b]", "\x1bP", "[", "9", "99999999999999999999", ";", strings.Repeat("1;", 40), "A", "B", "C", "D", "G", "H", "J", "K", "\r", "\n", "\b", "é", "\xff", "x"}
	rapid.Check(t, func(t *rapid.T) {
		shown := render.Screen(strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 20, 200).Draw(t, "output"), ""))
		require.True(t, utf8.ValidString(shown))
		require.False(t, strings.ContainsAny(shown, "\x1b\r\b"))
	})
}

func TestResultsReadAsText(t *testing.T) {
	for _, c := range []struct{ tool, data, want string }{
		{"terminal", `{"exitCode":0,"stdout":"","stderr":""}`, ""},
		{"terminal", `{"timedOut":true,"stdout":"a \"b\"","stderr":"\u001b[33mw\n"}`, "a \"b\"\n[stderr]\nw\n"},
		{"terminal", `{"output":"a\nb","status":3}`, "{\"status\":3}\n[output]\na\nb\n"},
		{"read_local_file", `{"content":"é\n","contentBase64":"6Qo=","line":3,"nextLine":4,"totalLines":9,"truncated":true}`, "é\n[Lines 3 to 3 of 9. Go on with line 4.]"},
		{"read_local_file", `{"content":"ab","size":9,"truncated":true,"nextOffset":2}`, "ab\n[The file has 9 bytes. Go on with offset 2.]"},
		{"read_local_file", `{"contentBase64":"AP8=","size":2}`, "[The file is not text, and has 2 bytes. Here are 2 of them in base64; offset chooses which.]\nAP8="},
		{"list_local_files", `{"entries":[{"name":"a\nb","type":"file","size":1},{"name":"src","type":"directory"}]}`, "\"a\\nb\" (1 B)\nsrc/\n"},
		{"search_local_files", `{"matches":[{"path":"a","line":2,"text":"x","before":["w"]},{"path":"a","line":9,"text":"x","after":["y"]}]}`, "a\n1-w\n2:x\n9:x\n10-y\n"},
		{"search_local_files", `{"matches":[],"skipped":[{"reason":"binary","count":3,"paths":["a"]}]}`, "Nothing was found.\n[Skipped (binary): a and 2 more.]"},
		{"work", `{"reason":"mine","n":12345678901234567890123}`, `{"reason":"mine","n":12345678901234567890123}`},
		{"work", `{"content":[{"type":"paragraph"}]}`, `{"content":[{"type":"paragraph"}]}`},
		{"work", `{"notStarted":true,"reason":"offline"}`, ""},
	} {
		page, err := render.Call(settled(c.tool, onceward.Succeeded, "", c.data), render.Options{})
		require.NoError(t, err)
		assert.Equal(t, c.want, page.Text, c.data)
		assert.Equal(t, "The call succeeded.", *page.Blocks[0].Text)
	}
}

func TestOnlyAWholeImageIsAnImage(t *testing.T) {
	for truncated, want := range map[bool]api.BlockType{false: api.BlockImage, true: api.BlockText} {
		data := fmt.Sprintf(`{"contentBase64":"AP8=","mediaType":"image/png","truncated":%t}`, truncated)
		page, err := render.Call(settled(api.ReadFileTool, onceward.Succeeded, "", data), render.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, page.Blocks[1].Type)
	}
}

func TestALocalMCPToolKeepsItsBlocks(t *testing.T) {
	const blocks = `[{"type":"text","text":"no"},{"type":"text","text":""},{"type":"image","data":"AP8=","mimeType":"image/png","_meta":{"n":9007199254740993}}]`
	page, err := render.Call(settled("s__t", onceward.Failed, "no", `{"content":`+blocks+`,"structuredContent":{"a":1},"isError":true}`), render.Options{})
	require.NoError(t, err)
	encoded, err := api.Marshal(page.Blocks)
	require.NoError(t, err)
	assert.Equal(t, blocks, string(encoded))
	assert.Equal(t, `{"a":1}`, string(page.Structured))
	assert.True(t, page.IsError)
}

func TestPagesAreBoundedAndHoldEverythingOnce(t *testing.T) {
	note := regexp.MustCompile(`\[(Left out|Page \d+ of).*\]`)
	unwrapped := strings.NewReplacer("\n", "").Replace
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for i := range rapid.IntRange(1, 6).Draw(t, "runs") {
			text.WriteString(strings.Repeat(strconv.Itoa(i)+rapid.SampledFrom([]string{"word ", "12\n", "語", "😀\n"}).Draw(t, "unit"), rapid.IntRange(0, 6000).Draw(t, "times")))
		}
		data, _ := api.Marshal(api.TerminalResult{Stdout: text.String()})
		call := settled("terminal", onceward.Succeeded, "", string(data))
		first, err := render.Call(call, render.Options{})
		require.NoError(t, err)
		ends := append(note.Split(first.Text, 2), "")
		whole := ends[0]
		for n := 1; n <= first.Pages; n++ {
			page, err := render.Call(call, render.Options{Page: n})
			require.NoError(t, err)
			require.Less(t, len(page.Text), 30_300)
			require.True(t, utf8.ValidString(page.Text))
			if n > 1 {
				whole += note.ReplaceAllString(page.Text, "")
			}
		}
		require.True(t, unwrapped(text.String()) == unwrapped(whole+ends[1]))
		_, err = render.Call(call, render.Options{Page: first.Pages + 1})
		require.Equal(t, onceward.CodeInvalid, onceward.CodeOf(err))
	})
}
