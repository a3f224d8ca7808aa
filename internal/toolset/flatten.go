package toolset

import (
	"bytes"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/api"
)

// maxFlattened bounds the subschemas that one schema's top level is made from. References can loop.
const maxFlattened = 128

// shape is what a schema says about the members of an object.
type shape struct {
	properties map[string]api.JSON
	required   []string
	// closed says that no other member is allowed.
	closed bool
	// choices say in words what oneOf and anyOf required.
	choices []string
}

// flattener merges a $ref, an allOf, a oneOf and an anyOf into the schema that has them.
type flattener struct {
	root    api.JSON
	visited int
}

func (f *flattener) shapeOf(schema api.JSON) shape {
	if f.visited++; f.visited > maxFlattened {
		return shape{properties: map[string]api.JSON{}}
	}
	keywords := mapOf(schema)
	s := shape{
		properties: mapOf(keywords["properties"]),
		closed:     string(keywords["additionalProperties"]) == "false" && keywords["patternProperties"] == nil,
	}
	if api.Unmarshal(keywords["required"], &s.required) != nil {
		s.required = nil
	}
	if keywords["$ref"] != nil {
		s.and(f.shapeOf(f.resolve(keywords["$ref"])))
	}
	for _, part := range f.shapesOf(keywords["allOf"]) {
		s.and(part)
	}
	for _, keyword := range []string{"oneOf", "anyOf"} {
		if branches := f.shapesOf(keywords[keyword]); branches != nil {
			s.and(either(branches))
		}
	}
	return s
}

func (f *flattener) shapesOf(list api.JSON) (shapes []shape) {
	var schemas []api.JSON
	_ = api.Unmarshal(list, &schemas)
	for _, schema := range schemas {
		shapes = append(shapes, f.shapeOf(schema))
	}
	return shapes
}

// resolve returns nil for a reference that is not a pointer into the same schema.
func (f *flattener) resolve(ref api.JSON) api.JSON {
	var text string
	_ = api.Unmarshal(ref, &text)
	text, _ = url.PathUnescape(text)
	pointer, isLocal := strings.CutPrefix(text, "#/")
	if !isLocal {
		return nil
	}
	at := f.root
	for token := range jsontext.Pointer("/" + pointer).Tokens() {
		var elements []api.JSON
		if index, err := strconv.Atoi(token); err == nil && api.Unmarshal(at, &elements) == nil && 0 <= index && index < len(elements) {
			at = elements[index]
		} else {
			at = mapOf(at)[token]
		}
	}
	return at
}

// and adds the demands of another shape.
func (s *shape) and(other shape) {
	for name, property := range other.properties {
		s.properties[name] = combine("allOf", []api.JSON{s.properties[name], property})
	}
	s.required, s.closed, s.choices = append(s.required, other.required...), s.closed || other.closed, append(s.choices, other.choices...)
}

// either returns a shape that has the properties of all the branches, and requires what each of them does.
func either(branches []shape) shape {
	s := shape{properties: map[string]api.JSON{}, required: slices.Clone(branches[0].required), closed: true}
	variants := map[string][]api.JSON{}
	var sets []string
	for _, branch := range branches {
		for name, property := range branch.properties {
			variants[name] = append(variants[name], property)
		}
		s.required = slices.DeleteFunc(s.required, func(name string) bool { return !slices.Contains(branch.required, name) })
		s.closed, sets = s.closed && branch.closed, append(sets, branch.demands())
	}
	for name, properties := range variants {
		s.properties[name] = combine("anyOf", properties)
	}
	if sets = slices.Compact(sets); len(sets) > 1 {
		s.choices = []string{"Give " + strings.Join(sets, " or ") + "."}
	}
	return s
}

// demands names the required members, each with its value if that is fixed.
func (s shape) demands() string {
	names := slices.Clone(s.required)
	for i, name := range names {
		if value := mapOf(s.properties[name])["const"]; value != nil {
			names[i] += "=" + string(value)
		}
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// combine joins the different schemas of one property under a keyword.
func combine(keyword string, schemas []api.JSON) api.JSON {
	var different []api.JSON
	for _, schema := range schemas {
		if schema != nil && !slices.ContainsFunc(different, func(known api.JSON) bool { return bytes.Equal(known, schema) }) {
			different = append(different, schema)
		}
	}
	if len(different) == 1 {
		return different[0]
	}
	return encode(map[string][]api.JSON{keyword: different})
}
