package jsonclip_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/jsonclip"
)

// emptied is what clipping should make of a decoded value.
func emptied(value any, depth int) any {
	switch value := value.(type) {
	case []any:
		kept := []any{}
		for _, item := range value {
			if depth > 1 {
				kept = append(kept, emptied(item, depth-1))
			}
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for key, item := range value {
			if depth > 1 {
				kept[key] = emptied(item, depth-1)
			}
		}
		return kept
	default:
		return value
	}
}

func FuzzClipper(f *testing.F) {
	f.Add([]byte(`{"id":1,"result":{"text":"]}\"[\\","more":[[2]]},"last":["{"]}`), uint8(1), uint8(0))
	f.Add([]byte(`[[["\\\""]],{"a":{"b":[]}}]`), uint8(2), uint8(4))
	f.Add([]byte(`]]"\`), uint8(0), uint8(1))
	f.Fuzz(func(t *testing.T, text []byte, depthLess1, partLess1 uint8) {
		depth := int(depthLess1) + 1
		whole, inParts := jsonclip.Clipper{Depth: depth}, jsonclip.Clipper{Depth: depth}
		var kept []byte
		for part := range slices.Chunk(text, int(partLess1)+1) {
			kept = inParts.Append(kept, part)
		}
		require.Equal(t, whole.Append(nil, text), kept)

		var before, after any
		if json.Unmarshal(text, &before) == nil {
			require.NoError(t, json.Unmarshal(kept, &after))
			require.Equal(t, emptied(before, depth), after)
		}
	})
}
