package toolset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/toolset"
)

func TestStrictRequiresEveryPropertyAndGivesTheToolNoAddedNull(t *testing.T) {
	const schema = `{"type":"object","required":["z"],"properties":{"z":{"type":"array","items":{"type":"object","properties":{"n":{"type":"integer"}}}},` +
		`"a":{"type":"string","enum":["x"]},"own":{"type":["string","null"]}}}`
	strict, ok := toolset.Strict(api.JSON(schema))
	require.True(t, ok)
	assert.Equal(t, `{"type":"object","required":["z","a","own"],"properties":{"z":{"type":"array","items":{"type":"object",`+
		`"properties":{"n":{"anyOf":[{"type":"integer"},{"type":"null"}]}},"required":["n"],"additionalProperties":false}},`+
		`"a":{"anyOf":[{"type":"string","enum":["x"]},{"type":"null"}]},"own":{"type":["string","null"]}},"additionalProperties":false}`, string(strict))

	args := toolset.WithoutAddedNulls(api.JSON(schema), api.JSON(`{"z":[{"n":null},{"n":12345678901234567890}],"a":null,"own":null,"\u0062":null}`))
	assert.Equal(t, `{"z":[{},{"n":12345678901234567890}],"own":null,"\u0062":null}`, string(args))
}

func TestASchemaThatStrictWouldNarrowIsLeftAlone(t *testing.T) {
	for _, property := range []string{
		`{}`, `true`, `{"type":"object"}`, `{"type":"array"}`, `{"$ref":"#"}`, `{"type":"string","not":{"const":""}}`,
		`{"type":"object","properties":{"a":{"type":"string"}},"additionalProperties":{"type":"string"}}`,
	} {
		schema := `{"type":"object","properties":{"first":{"type":"string"},"p":` + property + `}}`
		same, ok := toolset.Strict(api.JSON(schema))
		assert.False(t, ok, property)
		assert.Equal(t, schema, string(same))
	}
}
