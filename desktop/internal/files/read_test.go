//go:build unix

package files_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
)

func (c computer) read(args api.ReadFileArgs) api.ReadFileData {
	c.Helper()
	return succeed[api.ReadFileData](c, api.ReadFileTool, args)
}

var encodings = map[string]encoding.Encoding{
	"":             unicode.UTF8,
	"utf-16le":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"utf-16be":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"windows-1252": charmap.Windows1252,
}

func encode(t require.TestingT, name, text string) string {
	saved, err := encodings[name].NewEncoder().String(text)
	require.NoError(t, err)
	return saved
}

func TestReadingByLines(t *testing.T) {
	c := newComputer(t)
	c.put("f", "one\r\ntwo\nthree")
	c.put("empty", "")
	for args, want := range map[string]string{
		`"lines":1`:            `"content":"one\r\n","line":1,"nextLine":2,"totalLines":3,"truncated":true,"nextOffset":5`,
		`"line":2`:             `"content":"two\nthree","line":2,"totalLines":3,"truncated":false`,
		`"line":3,"lines":9`:   `"content":"three","line":3,"totalLines":3,"truncated":false`,
		`"line":2,"limit":6`:   `"content":"two\n","line":2,"nextLine":3,"totalLines":3,"truncated":true,"nextOffset":9`,
		`"line":2,"limit":2`:   `"content":"tw","line":2,"totalLines":3,"truncated":true,"nextOffset":7`,
		`"offset":7,"lines":1`: `"content":"o\n","truncated":true,"nextOffset":9`,
	} {
		c.expect(api.ReadFileTool, `{"path":"f",`+args+`}`, `{"size":14,`+want+`}`)
	}
	c.expectError(api.ReadFileTool, `{"path":"f","line":4}`, "there is no line 4; the last is 3")
	c.expect(api.ReadFileTool, `{"path":"empty","line":1}`, `{"content":"","line":1,"size":0,"truncated":false}`)
}

func TestALineDeepInAFileTooLargeToCount(t *testing.T) {
	c := newComputer(t)
	filler := strings.Repeat(strings.Repeat("-", 999)+"\n", 9000)
	c.put("log", filler+"here\n"+filler)
	data := c.read(api.ReadFileArgs{Path: "log", Line: 9001, Lines: 1})
	assert.Equal(t, "here\n", *data.Content)
	assert.Equal(t, 9002, data.NextLine)
	assert.Zero(t, data.TotalLines)
	c.expectError(api.ReadFileTool, `{"path":"log","line":18002}`, "the last is 18001")
}

func TestTextIsTextHoweverItWasSaved(t *testing.T) {
	c := newComputer(t)
	for name := range encodings {
		for _, text := range []string{"café €\r\n", strings.Repeat("tea\n", 2000) + "café €\r\n"} {
			saved := encode(t, name, text)
			c.put("f", saved)
			data := c.read(api.ReadFileArgs{Path: "f"})
			assert.Equal(t, text, *data.Content)
			if assert.Equal(t, name, data.Encoding); name != "" {
				assert.Equal(t, saved, string(data.ContentBase64))
			}
			want := api.LineMatch{Path: "f", Line: strings.Count(text, "\n"), Text: "café €"}
			assert.Equal(t, []api.LineMatch{want}, c.search(api.SearchFilesArgs{Pattern: "^café €$"}).Matches)
		}
	}
}

func TestAReadThatSplitsACharacterIsStillText(t *testing.T) {
	c := newComputer(t)
	c.put("f", "a€b")
	c.put("wide", encode(t, "utf-16le", "ab"))
	c.expect(api.ReadFileTool, `{"path":"f","offset":2}`, `{"content":"b","contentBase64":"gqxi","size":5,"truncated":false}`)
	c.expect(api.ReadFileTool, `{"path":"f","offset":1,"limit":1}`, `{"content":"","contentBase64":"4g==","size":5,"truncated":true,"nextOffset":2}`)
	c.expect(api.ReadFileTool, `{"path":"wide","offset":3}`, `{"content":"b","contentBase64":"AGIA","encoding":"utf-16le","size":6,"truncated":false}`)
}

func TestPagesAddUpToTheFile(t *testing.T) {
	c := newComputer(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.SampledFrom([]rune("a\n\ré\u0a0a\u0100😀")), 1, 30, -1).Draw(t, "text")
		saved := encode(t, rapid.SampledFrom([]string{"", "utf-16le", "utf-16be"}).Draw(t, "encoding"), text)
		c.put("f", saved)
		args := api.ReadFileArgs{Path: "f", Lines: rapid.IntRange(0, 3).Draw(t, "lines"), Limit: rapid.Int64Range(4, 20).Draw(t, "limit")}
		var read, exact string
		for more := true; more; {
			data := c.read(args)
			if read += *data.Content; data.ContentBase64 == nil {
				exact += *data.Content
			}
			exact += string(data.ContentBase64)
			if more, args.Line, args.Offset = data.Truncated, data.NextLine, data.NextOffset; args.Line > 0 {
				require.Equal(t, strings.Count(read, "\n")+1, args.Line)
				args.Offset = 0
			}
		}
		require.Equal(t, text, read)
		require.Equal(t, saved, exact)
	})
}

func TestAnImageComesWholeWithItsMediaType(t *testing.T) {
	c := newComputer(t)
	var saved bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&saved, image.NewGray(image.Rect(0, 0, 1500, 1000))))
	c.put("shot", saved.String())
	want := api.ReadFileData{MediaType: "image/png", ContentBase64: saved.Bytes(), Size: int64(saved.Len())}
	assert.True(t, assert.ObjectsAreEqual(want, c.read(api.ReadFileArgs{Path: "shot", Line: 1, Lines: 10})))

	c.put("huge", strings.Repeat(saved.String(), 3))
	start := c.read(api.ReadFileArgs{Path: "huge"})
	assert.True(t, start.Truncated)
	assert.Empty(t, c.read(api.ReadFileArgs{Path: "huge", Offset: start.NextOffset}).MediaType)
}
