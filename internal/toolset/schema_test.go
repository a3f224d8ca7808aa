package toolset

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
)

func accepts(t *testing.T, schema api.JSON, instance string) bool {
	var parsed jsonschema.Schema
	var value any
	require.NoError(t, errors.Join(json.Unmarshal(schema, &parsed), json.Unmarshal([]byte(instance), &value)))
	resolved, err := parsed.Resolve(nil)
	require.NoError(t, err, "%s", schema)
	return resolved.Validate(value) == nil
}

func TestASchemaKeepsItsMeaningBesideOurArguments(t *testing.T) {
	const a = `{"type":"object","additionalProperties":false,"required":["k","a"],"properties":{"k":{"const":"a"},"a":{"type":"integer"}}}`
	const b = `{"type":"object","additionalProperties":false,"required":["k","b"],"properties":{"k":{"const":"b"},"b":{"type":"string"}}}`
	for name, c := range map[string]struct{ schema, good, bad string }{
		"a root reference": {`{"$ref":"#/$defs/a~1b","$defs":{"a/b":` + a + `}}`, `"k":"a","a":1`, `"k":"a","a":1,"x":1`},
		"one of":           {`{"oneOf":[` + a + `,{"$ref":"#/definitions/b"}],"definitions":{"b":` + b + `}}`, `"k":"b","b":""`, `"k":"c"`},
		"all of":           {`{"allOf":[` + a + `,{"properties":{"a":{"minimum":5}}}]}`, `"k":"a","a":5`, `"k":"a","a":4`},
		"a tree": {
			`{"type":"object","additionalProperties":false,"properties":{"child":{"$ref":"#"}}}`, `"child":{"child":{}}`, `"child":{"slot":"x"}`,
		},
		"a pointer into a branch": {
			`{"anyOf":[` + a + `,{"required":["k"],"properties":{"c":{"$ref":"#/anyOf/0/properties/a"}}}]}`, `"k":"a","c":1`, `"k":"a","c":"x"`,
		},
		"limits on names": {
			`{"maxProperties":1,"propertyNames":{"maxLength":1},"patternProperties":{".*":{"type":"integer"}},"properties":{"n":{"type":"integer"}}}`, `"n":1`, `"n":"x"`,
		},
		"its own timeout": {`{"properties":{"timeoutMs":{"type":"string"}}}`, `"timeoutMs":"1s"`, `"timeoutMs":1`},
	} {
		t.Run(name, func(t *testing.T) {
			require.True(t, accepts(t, api.JSON(c.schema), "{"+c.good+"}"))
			require.False(t, accepts(t, api.JSON(c.schema), "{"+c.bad+"}"))
			offered := schemaOf(api.JSON(c.schema)).with(ownProperties(true, nil))
			const ours = `{"idempotencyKey":"k","slot":null,"whenOffline":null,"parallel":true,`
			assert.True(t, accepts(t, offered, ours+c.good+"}"), "%s", offered)
			assert.False(t, accepts(t, offered, ours+c.bad+"}"), "%s", offered)
			for _, keyword := range rootOnly {
				assert.NotContains(t, mapOf(offered), keyword)
			}
		})
	}
}

func TestAMalformedSchemaBecomesAnObject(t *testing.T) {
	for _, schema := range []string{"", "null", "[]", `{"type":"string","properties":3,"required":{}}`, `{"$ref":"#"}`, `{"oneOf":[{"$ref":"#/oneOf/0"}]}`} {
		offered := mapOf(schemaOf(api.JSON(schema)).with(ownProperties(true, nil)))
		assert.Equal(t, `"object"["idempotencyKey"]`, string(offered["type"])+string(offered["required"]), schema)
	}
}

func TestNamesFitAndNeverCollide(t *testing.T) {
	assert.Equal(t, "git__a-b", NameOf("git__a-b"))
	assert.Equal(t, "a_b_xc14cddc033f6", NameOf("a/b"))
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.StringMatching(`[ab_.:/-]{1,200}`), rapid.Just("stop_call")).Draw(t, "name")
		given := NameOf(name)
		require.Regexp(t, `^[A-Za-z0-9_-]{1,64}$`, given)
		require.False(t, IsHandleTool(given))
		for _, other := range []string{given, unfit.ReplaceAllString(name, "_"), name + "a"} {
			require.Equal(t, other == name, NameOf(other) == given)
		}
	})
}
