package output_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/output"
)

// Whatever is appended, dropped, sent and stored, each byte that is left has the offset at which it was printed.
func TestAPieceKeepsEveryByteInItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var piece output.Piece
		printed := map[api.Stream][]byte{}
		for range rapid.IntRange(1, 12).Draw(t, "writes") {
			stream := rapid.SampledFrom([]api.Stream{api.Stdout, api.Stderr}).Draw(t, "stream")
			unit := rapid.OneOf(rapid.SliceOfN(rapid.Byte(), 0, 7), rapid.Just([]byte("é€\n"))).Draw(t, "unit")
			data := bytes.Repeat(unit, rapid.SampledFrom([]int{1, 50, 5000, 90_000}).Draw(t, "times"))
			piece.Append(stream, data)
			printed[stream] = append(printed[stream], data...)
			piece.DropBefore(piece.Start() + rapid.Int64Range(0, 20).Draw(t, "sent"))
			require.LessOrEqual(t, piece.Size(), onceward.MaxPieceBytes)
		}
		require.EqualValues(t, len(printed[api.Stdout])+len(printed[api.Stderr]), piece.End())

		head, end := piece.Head(rapid.IntRange(1, onceward.MaxPieceBytes).Draw(t, "limit"))
		parsed, err := output.Parse(head)
		require.NoError(t, err)
		stored, err := output.Decode(parsed.Encode())
		require.NoError(t, err)
		require.Equal(t, []int64{piece.Start(), end}, []int64{stored.Start(), stored.End()})
		for _, chunk := range stored.Chunks() {
			require.True(t, bytes.HasPrefix(printed[chunk.Stream][chunk.Offset:], chunk.Bytes()))
		}
	})
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	var piece output.Piece
	piece.Append(api.Stdout, bytes.Repeat([]byte("€"), 20_000))
	require.Greater(t, len(piece.Chunks()), 1)
	for _, chunk := range piece.Chunks() {
		require.Nil(t, chunk.Base64)
	}
}
