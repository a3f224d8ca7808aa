package api_test

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
)

func TestAPathThatIsTakenStaysInItsFolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"/", "/", ".", "..", "a", "é", " ", `\`, "\x00", "\xff"}), 0, 6).Draw(t, "pieces")
		name := strings.Join(pieces, "")
		if (api.Upload{Path: name, Kind: api.UploadFile}).Check() == nil {
			assert.Equal(t, "/saved/"+name, path.Join("/saved", name))
			assert.True(t, utf8.ValidString(name) && !strings.Contains(name, "\x00"))
		}
	})
}
