package jsonclip_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/jsonclip"
)

func TestAShortenedStringKeepsWholeCharactersAtBothEnds(t *testing.T) {
	spellings := rapid.SampledFrom([]string{"a", "u", "é", "😀", `\n`, `\\`, `\"`, `\u0000`, `\ud83d\ude00`})
	rapid.Check(t, func(t *rapid.T) {
		value := api.JSON(`"` + strings.Join(rapid.SliceOfN(spellings, 300, 400).Draw(t, "text"), "") + `"`)
		short, fits := jsonclip.Shorten(value, rapid.IntRange(100, 300).Draw(t, "limit"))
		require.True(t, fits)
		require.True(t, utf8.Valid(short))
		var whole, kept string
		require.NoError(t, json.Unmarshal(value, &whole))
		require.NoError(t, json.Unmarshal(short, &kept))
		head, tail, marked := strings.Cut(kept, "\n"+jsonclip.Gap+"\n")
		require.True(t, marked && head != "" && tail != "")
		require.True(t, strings.HasPrefix(whole, head) && strings.HasSuffix(whole, tail))
	})
}

func TestShortenKeepsWhatIsSmallAndCutsTheRest(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for name, c := range map[string]struct{ value, want string }{
		"an object":       {`{"out":"A` + long + `Z","code":9007199254740993,"err":"no"}`, `^{"out":"Ax+\\n\[.*\]\\nx+Z","code":9007199254740993,"err":"no"}$`},
		"exact bytes":     {`{"outBase64":"` + long + `","errBase64":"AA==","code":1}`, `^{"errBase64":"AA==","code":1}$`},
		"a long array":    {`[0,` + strings.Repeat("1,", 5000) + `2]`, `^\[0,(1,)+"\[.*\]",(1,)+2\]$`},
		"a short array":   {`[ {"text": "` + long + `"}, {"text":"b"} ]`, `^\[{"text":"x+.*cut.*x+"},{"text":"b"}\]$`},
		"large elements":  {`[` + strings.Repeat(`"`+long+`",`, 20) + `1]`, `^\["x+.*x+","\[.*\]",1\]$`},
		"very deep":       {strings.Repeat("[", 5000) + strings.Repeat("]", 5000), `^\[+"\[.*\]"\]+$`},
		"one that fitted": {`{"a": 1}`, `^{"a": 1}$`},
	} {
		short, fits := jsonclip.Shorten(api.JSON(c.value), 1000)
		require.True(t, fits, name)
		require.True(t, json.Valid(short), name)
		require.Regexp(t, c.want, string(short), name)
	}
	_, fits := jsonclip.Shorten(api.JSON(`{`+strings.Repeat(`"a":1,`, 1000)+`"b":2}`), 1000)
	require.False(t, fits, "no member is dropped")
}
