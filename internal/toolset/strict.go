package toolset

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/api"
)

// strictKeywords are those that strict function calling understands.
var strictKeywords = []string{
	"$schema", "type", "title", "description", "enum", "properties", "required", "additionalProperties", "items",
	"minimum", "maximum", "minItems", "maxItems", "pattern",
}

// Strict returns a schema under the rules of strict function calling: each object is closed, and all of its
// properties are required, the optional ones being nullable. A schema that cannot be put so is returned as it is.
func Strict(schema api.JSON) (strict api.JSON, ok bool) {
	if strict, ok = strictNode(schema, 0); ok {
		return strict, true
	}
	return schema, false
}

// maxStrictDepth is how deep model APIs let a strict schema nest.
const maxStrictDepth = 5

func strictNode(schema api.JSON, depth int) (api.JSON, bool) {
	node := membersOf(schema)
	unknown := func(m member) bool { return !slices.Contains(strictKeywords, m.name) }
	if depth > maxStrictDepth || node.get("type") == nil || slices.ContainsFunc(node, unknown) {
		return nil, false
	}
	if hasType(schema, "array") {
		items, ok := strictNode(node.get("items"), depth+1)
		if !ok {
			return nil, false
		}
		node = node.with("items", items)
	}
	if !hasType(schema, "object") {
		return node.json(), true
	}
	properties, closed := membersOf(node.get("properties")), string(node.get("additionalProperties")) == "false"
	if !closed && (len(properties) == 0 || node.get("additionalProperties") != nil) {
		return nil, false // it takes members of any name
	}
	names := make([]string, len(properties))
	for i, property := range properties {
		strict, ok := strictNode(property.value, depth+1)
		if !ok {
			return nil, false
		}
		if isMadeNullable(node, property) {
			strict = api.JSON(`{"anyOf":[` + string(strict) + `,{"type":"null"}]}`)
		}
		names[i], properties[i].value = property.name, strict
	}
	required, _ := api.Marshal(names) // strings always encode
	return node.with("properties", properties.json()).with("required", required).with("additionalProperties", api.JSON("false")).json(), true
}

// WithoutAddedNulls undoes Strict in valid arguments: it drops each null that stands for a property left out.
func WithoutAddedNulls(schema, args api.JSON) api.JSON {
	node := membersOf(schema)
	switch jsontext.Value(args).Kind() {
	case '[':
		var items []api.JSON
		if node.get("items") == nil || api.Unmarshal(args, &items) != nil {
			return args
		}
		for i, item := range items {
			items[i] = WithoutAddedNulls(node.get("items"), item)
		}
		encoded, _ := api.Marshal(items) // each is valid JSON
		return encoded
	case '{':
		properties, kept := membersOf(node.get("properties")), members{}
		for _, given := range membersOf(args) {
			if property := properties.get(given.name); property != nil {
				if string(given.value) == "null" && isMadeNullable(node, member{name: given.name, value: property}) {
					continue
				}
				given.value = WithoutAddedNulls(property, given.value)
			}
			kept = append(kept, given)
		}
		return kept.json()
	default:
		return args
	}
}

// isMadeNullable reports whether a property of an object is optional, and does not take null by itself.
func isMadeNullable(object members, property member) bool {
	var required []string
	_ = api.Unmarshal(object.get("required"), &required) // a malformed list requires nothing
	return !slices.Contains(required, property.name) && !hasType(property.value, "null")
}

func hasType(schema api.JSON, name string) bool {
	var types []string
	spelled := membersOf(schema).get("type")
	return string(spelled) == strconv.Quote(name) || api.Unmarshal(spelled, &types) == nil && slices.Contains(types, name)
}
