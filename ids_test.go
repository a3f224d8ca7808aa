package onceward_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
)

func TestAnOpaqueIDIsAnyPlainText(t *testing.T) {
	for _, id := range []string{"ada@example.com", "auth0|Zoë 山田", strings.Repeat("x", onceward.MaxOpaqueBytes)} {
		assert.NoError(t, onceward.CheckOpaque("user", id))
	}
	for _, id := range []string{"", "a\x00", "a\n", "a\xff", "a\ufffd", strings.Repeat("x", onceward.MaxOpaqueBytes+1)} {
		assert.Equal(t, onceward.CodeInvalid, onceward.CodeOf(onceward.CheckOpaque("user", id)), "%q", id)
	}
}
