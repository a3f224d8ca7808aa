package packed_test

import (
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store/packed"
)

// format1 is what stores hold. It must stay readable.
const format1 = "\x01" + "0123456789abcdef" + "\xac\x02\x02\x80\xa0\xf1\xc2\xb1\x34" + "\x06\x04\x06\x06\x01" +
	"turn-a" + "Kept" + "server" + "submit" + "t" + `{"n":1}`

func TestFormat1(t *testing.T) {
	want := events.Record{
		Position: 9, Stream: "turn-a", Version: 300, ID: ulid.ULID([]byte("0123456789abcdef")), Type: "Kept", Schema: 2,
		Time: 1_800_000_000_000, Actor: "server", Cause: "submit", Trace: "t", JSON: []byte(`{"n":1}`),
	}
	assert.Equal(t, format1, string(packed.Append(nil, &want)))
	got, err := packed.Read(9, []byte(format1))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for size := range len(format1) - len(`{"n":1}`) {
		_, err := packed.Read(9, []byte(format1[:size]))
		assert.ErrorContains(t, err, "position 9: it is damaged")
	}
	_, err := packed.Read(9, []byte("\x02"+format1[1:]))
	assert.ErrorContains(t, err, "upgrade Onceward")
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(format1))
	f.Fuzz(func(t *testing.T, b []byte) {
		if first, err := packed.Read(1, b); err == nil {
			again, err := packed.Read(1, packed.Append(nil, &first))
			require.NoError(t, err)
			assert.Equal(t, first, again)
		}
	})
}
