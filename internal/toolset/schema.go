package toolset

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward/api"
)

// originalDef is the member of $defs that holds a tool's schema as it was, if references need that.
const originalDef = "onceward_arguments"

// rootOnly are the keywords that a schema's top level loses. Model APIs refuse
// some of them there, and the others could forbid Onceward's arguments.
var rootOnly = []string{
	"$ref", "allOf", "oneOf", "anyOf", "not", "enum", "const", "if", "then", "else", "dependentSchemas", "propertyNames", "minProperties", "maxProperties",
}

// localRef matches a reference by pointer within compact JSON. Inside a string its quotes would be escaped.
var localRef = regexp.MustCompile(`"\$ref":"#(/[^"]*)?"`)

// schema is a tool's JSON Schema as one plain object. All below its top level stays as the desktop wrote it.
// It allows whatever the original does, and the tool still checks its own arguments.
type schema struct {
	keywords map[string]api.JSON
	shape
}

// schemaOf leaves out whatever is malformed, so that one bad schema cannot spoil the list.
func schemaOf(original api.JSON) schema {
	original = api.Compact(original)
	s := schema{keywords: mapOf(original)}
	flattened := slices.ContainsFunc(rootOnly, func(keyword string) bool { return s.keywords[keyword] != nil })
	if flattened || bytes.Contains(original, []byte(`"$ref":"#"`)) {
		s.keywords = keepOriginal(original)
	}
	whole := encode(s.keywords)
	s.shape = (&flattener{root: whole}).shapeOf(whole)
	for _, keyword := range rootOnly {
		delete(s.keywords, keyword)
	}
	return s
}

// keepOriginal points references at a copy of the top level, which is about to change.
// "#" would otherwise demand Onceward's arguments at every level of a tree.
func keepOriginal(original api.JSON) map[string]api.JSON {
	needed := false
	moved := localRef.ReplaceAllFunc(original, func(ref []byte) []byte {
		pointer := ref[len(`"$ref":"#`):]
		if bytes.HasPrefix(pointer, []byte("/$defs/")) || bytes.HasPrefix(pointer, []byte("/definitions/")) {
			return ref
		}
		needed = true
		return append([]byte(`"$ref":"#/$defs/`+originalDef), pointer...)
	})
	keywords := mapOf(moved)
	if needed {
		defs := mapOf(keywords["$defs"])
		defs[originalDef] = api.WithoutMembers(moved, func(name string, _ api.JSON) bool {
			return slices.Contains([]string{"$schema", "$id", "$anchor", "$defs", "definitions"}, name)
		})
		keywords["$defs"] = encode(defs)
	}
	return keywords
}

// with returns the schema with Onceward's arguments. A property of the tool's own keeps its name and its meaning.
func (s schema) with(own []property) api.JSON {
	for _, p := range own {
		switch taken := s.properties[p.name]; {
		case taken == nil:
			s.properties[p.name] = p.schema
		case p.name == KeyArg && string(mapOf(taken)["type"]) == `"string"`: // one key serves both
		default:
			p.name = ownPrefix + p.name
			s.properties[p.name] = p.schema
		}
		if p.required {
			s.required = append(s.required, p.name)
		}
		s.exempt(p.name)
	}
	if s.closed && s.keywords["patternProperties"] == nil {
		s.keywords["additionalProperties"] = api.JSON("false")
	}
	if s.choices != nil {
		var description string
		_ = api.Unmarshal(s.keywords["description"], &description)
		s.keywords["description"] = encode(strings.TrimSpace(description + " " + strings.Join(s.choices, " ")))
	}
	slices.Sort(s.required)
	s.keywords["type"], s.keywords["properties"], s.keywords["required"] = api.JSON(`"object"`), s.orderedProperties(), encode(slices.Compact(s.required))
	return encode(s.keywords)
}

// orderedProperties keeps the tool's own order, which a model follows, and puts Onceward's arguments last.
func (s schema) orderedProperties() api.JSON {
	rank := map[string]int{}
	for i, m := range membersOf(s.keywords["properties"]) {
		rank[m.name] = math.MinInt + i
	}
	var ordered members
	for _, name := range slices.Sorted(maps.Keys(s.properties)) {
		if ordered = append(ordered, member{name, encode(name), s.properties[name]}); isOwn(name) && rank[name] == 0 {
			rank[name] = 1
		}
	}
	slices.SortStableFunc(ordered, func(a, b member) int { return cmp.Compare(rank[a.name], rank[b.name]) })
	return ordered.json()
}

// exempt drops the schema's patternProperties if they might apply to one of Onceward's arguments.
func (s *schema) exempt(name string) {
	for pattern := range mapOf(s.keywords["patternProperties"]) {
		if matches, err := regexp.MatchString(pattern, name); matches || err != nil {
			s.closed = false
			delete(s.keywords, "patternProperties")
			delete(s.keywords, "additionalProperties")
			delete(s.keywords, "unevaluatedProperties")
		}
	}
}

// mapOf returns an empty map for anything but an object.
func mapOf(object api.JSON) (members map[string]api.JSON) {
	if api.Unmarshal(object, &members) != nil || members == nil {
		return map[string]api.JSON{}
	}
	return members
}

// encode takes values that are made of strings and of valid JSON, which always encode.
func encode[T any](value T) api.JSON {
	encoded, _ := json.Marshal(value, api.Verbatim, json.Deterministic(true))
	return encoded
}
