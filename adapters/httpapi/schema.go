package httpapi

import (
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const schemaPrefix = "#/components/schemas/"

// schemas is huma's registry, taught what it cannot see in a Go type: which
// strings are enums, what is null on the wire, and what each thing means.
type schemas struct {
	huma.Registry
	words vocabulary
}

func newSchemas() *schemas {
	s := &schemas{Registry: huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer), words: newVocabulary()}
	for from, to := range s.words.aliases {
		s.RegisterTypeAlias(from, to)
	}
	return s
}

// of returns the schema of t, registering those that it refers to.
func (s *schemas) of(t reflect.Type) *huma.Schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if values, ok := s.words.enums[t]; ok {
		s.Map()[t.Name()] = &huma.Schema{Type: huma.TypeString, Enum: values, Description: s.words.meanings[t.Name()]}
		return &huma.Schema{Ref: schemaPrefix + t.Name()}
	}
	schema := s.Schema(t, true, "")
	schema.Nullable = false // a nil slice is written as []
	switch {
	case schema.Type == huma.TypeArray:
		schema.Items = s.of(t.Elem())
	case schema.Ref != "":
		s.refine(s.SchemaFromRef(schema.Ref), s.TypeFromRef(schema.Ref))
	}
	return schema
}

func (s *schemas) refine(object *huma.Schema, t reflect.Type) {
	if object.AdditionalProperties == nil {
		return // refined already, or being so
	}
	object.AdditionalProperties = nil // answers may gain fields
	object.Description = s.words.meanings[t.Name()]
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		tagged, ok := object.Properties[name]
		if !ok {
			continue
		}
		property := s.of(field.Type)
		qualified := t.Name() + "." + name
		if field.Type.Kind() == reflect.Pointer && slices.Contains(object.Required, name) || slices.Contains(s.words.nullable, qualified) {
			property = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
		property.Description = tagged.Description
		for _, key := range []string{name, qualified} {
			if meaning, ok := s.words.meanings[key]; ok {
				property.Description = meaning
			}
		}
		object.Properties[name] = property
	}
}
