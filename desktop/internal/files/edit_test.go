//go:build unix

package files_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

func (c computer) edit(path string, edits ...api.FileEdit) api.EditFileData {
	c.Helper()
	return succeed[api.EditFileData](c, api.EditFileTool, api.EditFileArgs{Path: path, Edits: edits})
}

const program = "import os\n\ndef total(items):\n\treturn sum(items) - 1\n\ndef mean(items):\n\treturn total(items) / len(items)\n"

func TestEditsApplyInOrderAndAnswerWithADiff(t *testing.T) {
	c := newComputer(t)
	c.put("f", program)
	data := c.edit("f", api.FileEdit{Old: "total", New: new("add"), All: true}, api.FileEdit{Old: "add(items):\n\treturn sum(items) - 1", New: new("add(items):\n\treturn sum(items)")})
	assert.Equal(t, api.EditFileData{Replacements: 3, Diff: `@@ -1,7 +1,7 @@
 import os
 
-def total(items):
-	return sum(items) - 1
+def add(items):
+	return sum(items)
 
 def mean(items):
-	return total(items) / len(items)
+	return add(items) / len(items)
`}, data)

	c.put("long", strings.Repeat("a\n", 5000))
	data = c.edit("long", api.FileEdit{Old: "a", New: new("b"), All: true})
	assert.True(t, data.Truncated && strings.HasSuffix(data.Diff, "…"))
	assert.Equal(t, strings.Repeat("b\n", 5000), c.content("long"))
}

func TestAnEditThatDoesNotFitChangesNothing(t *testing.T) {
	c := newComputer(t)
	for _, bad := range []struct{ content, edit, why string }{
		{program, `"old":"def mean(items):\n    return total(items) / len(items)","new":""`,
			"edit 2 failed: old is not in the file. The nearest text starts at line 6:\ndef mean(items):\n\treturn total(items) / len(items)"},
		{program, `"old":"return sum(item) - 1","new":""`, "at line 4:\n\treturn sum(items) - 1"},
		{program, `"old":"quick brown fox","new":""`, "nothing there is like it"},
		{program, `"old":"return","new":""`, "several places, at lines 4, 7;"},
		{"import aaa", `"old":"aa","new":""`, "several places"},
		{"import caf\xe9", `"old":"café","new":"茶"`, "windows-1252, which lacks"},
		{"import \xe9\x81", `"old":"é","new":""`, "not text in an encoding that an edit can keep"},
		{"import \x00", `"old":" ","new":""`, "not text"},
		{"import " + strings.Repeat("x", 1<<20), `"old":"x","new":"123456789","all":true`, "at most 8 MiB"},
	} {
		c.put("f", bad.content)
		c.expectError(api.EditFileTool, `{"path":"f","edits":[{"old":"import","new":"use"},{`+bad.edit+`}]}`, bad.why)
		assert.True(t, bad.content == c.content("f"))
	}
}

func TestAnEditKeepsEncodingAndLineEnds(t *testing.T) {
	c := newComputer(t)
	for name := range encodings {
		for before, after := range map[string]string{
			"é\r\nb\r\nc\r\n":       "é\r\nx\r\n€\r\n",
			"é\nb\nc":               "é\nx\n€",
			"é\nb\r\nc\nd\r\r\ne\n": "é\nx\r\n€\nd\r\r\ne\n",
		} {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				c.put("f", encode(t, name, before))
				c.edit("f", api.FileEdit{Old: "b" + lineEnd + "c", New: new("x" + lineEnd + "€")})
				assert.Equal(t, encode(t, name, after), c.content("f"))
			}
		}
	}
	c.put("f", "\ufeffa\r\nb")
	c.edit("f", api.FileEdit{Old: "b", New: new("b\nc")})
	assert.Equal(t, "\ufeffa\r\nb\r\nc", c.content("f"))
}

func TestAnEditIsAPlainReplacementInEitherLineEnd(t *testing.T) {
	c := newComputer(t)
	text := rapid.StringOfN(rapid.SampledFrom([]rune("ab \n")), 1, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		before, old, next := "\n"+text.Draw(t, "before"), text.Draw(t, "old"), text.Draw(t, "new")
		old = old[:min(len(old), rapid.IntRange(1, 8).Draw(t, "length"))]
		save := strings.NewReplacer("\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "lineEnd")).Replace
		c.put("f", save(before))
		result, _ := c.call(api.EditFileTool, fmt.Sprintf(`{"path":"f","edits":[{"old":%q,"new":%q,"all":true}]}`, old, next))
		require.Equal(t, strings.Contains(before, old), result.Ending == tool.Succeeded)
		require.Equal(t, save(strings.ReplaceAll(before, old, next)), c.content("f"))
	})
}

func TestEditsAtTheSameTimeDoNotUndoEachOther(t *testing.T) {
	c := newComputer(t)
	c.put("f", "abcdefgh")
	var editing sync.WaitGroup
	for _, letter := range strings.Split("abcdefgh", "") {
		editing.Go(func() {
			c.call(api.EditFileTool, fmt.Sprintf(`{"path":"f","edits":[{"old":%q,"new":%q}]}`, letter, strings.ToUpper(letter)))
		})
	}
	editing.Wait()
	assert.Equal(t, "ABCDEFGH", c.content("f"))
}
