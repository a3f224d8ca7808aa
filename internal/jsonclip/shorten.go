package jsonclip

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/api"
)

// Gap stands where Shorten has cut the middle out of a string or an array.
const Gap = "[... cut to fit a size limit ...]"

const (
	// keptWhole is the length up to which a value is never cut.
	keptWhole = 128
	// maxDepth bounds the work, since each level is parsed again. Deeper values become a Gap.
	maxDepth = 16
	// fewElements is how many of an array's elements may each be cut. A longer one loses its middle.
	fewElements = 16

	quotedGap = `"` + Gap + `"`
)

// Shorten cuts valid JSON down to limit bytes, and reports whether that was possible.
//
// The longest values are cut first, and keep their start and end around a Gap. What
// is kept is spelled as it was. An object keeps its members, except that one whose name
// ends in "Base64" is left out whole: part of it would decode to bytes that never existed.
func Shorten(value api.JSON, limit int) (short api.JSON, fits bool) {
	short = shorten(value, limit, 0)
	return short, len(short) <= limit
}

func shorten(value api.JSON, limit, depth int) api.JSON {
	switch kind := jsontext.Value(value).Kind(); {
	case len(value) <= max(limit, keptWhole), kind == '0':
		return value
	case kind == '"':
		return shortenString(value, limit)
	case depth == maxDepth:
		return api.JSON(quotedGap)
	case kind == '{':
		return slices.Concat([]byte("{"), shortenEach(split(value), limit-2, depth), []byte("}"))
	}
	elements := split(value)
	if len(elements) > fewElements {
		elements = ends(elements, limit-2)
	}
	return slices.Concat([]byte("["), shortenEach(elements, limit-2, depth), []byte("]"))
}

// item is a member of an object, whose name has its quotes and colon, or an element of an array.
type item struct{ name, value []byte }

func split(container api.JSON) (items []item) {
	decoder := jsontext.NewDecoder(bytes.NewReader(container), api.Verbatim)
	opening, _ := decoder.ReadToken() // the text is valid, so nothing here fails
	named := opening.Kind() == '{'
	for {
		var next item
		if named {
			name, _ := decoder.ReadValue()
			next.name = append(name.Clone(), ':')
		}
		value, err := decoder.ReadValue()
		if err != nil { // at the closing bracket
			return items
		}
		next.value = value.Clone()
		items = append(items, next)
	}
}

// shortenEach joins items with commas. From the shortest up, each gets an equal share of the bytes that are left.
func shortenEach(items []item, limit, depth int) []byte {
	bySize := make([]*item, len(items))
	for i := range items {
		bySize[i] = &items[i]
		limit -= len(items[i].name) + len(",")
	}
	slices.SortStableFunc(bySize, func(a, b *item) int { return cmp.Compare(len(a.value), len(b.value)) })
	for i, it := range bySize {
		share := limit / (len(bySize) - i)
		if len(it.value) > max(share, keptWhole) && bytes.HasSuffix(it.name, []byte(`Base64":`)) {
			it.value = nil
			continue
		}
		it.value = shorten(it.value, share, depth+1)
		limit -= len(it.value)
	}
	var joined []byte
	for _, it := range items {
		if it.value != nil {
			joined = append(append(append(joined, it.name...), it.value...), ',')
		}
	}
	return bytes.TrimSuffix(joined, []byte(","))
}

// ends returns the first and last elements that fit in limit, and at least one of each, around a Gap.
func ends(elements []item, limit int) []item {
	head, tail := 1, len(elements)-1
	limit -= len(elements[0].value) + len(quotedGap) + len(elements[tail].value) + len(",,,")
	for ; tail-head > 2; head, tail = head+1, tail-1 {
		if limit -= len(elements[head].value) + len(elements[tail-1].value) + len(",,"); limit < 0 {
			break
		}
	}
	return slices.Concat(elements[:head], []item{{value: []byte(quotedGap)}}, elements[tail:])
}

func shortenString(quoted api.JSON, limit int) api.JSON {
	const gapLine = `\n` + Gap + `\n`
	half := max((limit-len(gapLine))/2, len(`"`))
	headEnd, at := 1, 1
	for ; at < len(quoted)-half; at += characterLen(quoted[at:]) {
		if at <= half {
			headEnd = at
		}
	}
	return slices.Concat(quoted[:headEnd], []byte(gapLine), quoted[at:])
}

// characterLen returns how many bytes spell the first character of a JSON string's text.
func characterLen(text []byte) int {
	const escapeLen = len(`\u0000`)
	switch {
	case text[0] != '\\':
		_, size := utf8.DecodeRune(text)
		return size
	case text[1] != 'u':
		return len(`\n`)
	case text[2]|0x20 == 'd' && bytes.ContainsAny(text[3:4], "89abAB") && bytes.HasPrefix(text[escapeLen:], []byte(`\u`)):
		return 2 * escapeLen // a surrogate pair
	default:
		return escapeLen
	}
}
