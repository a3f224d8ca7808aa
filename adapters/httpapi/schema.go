package httpapi

import (
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

const schemaPrefix = "#/components/schemas/"

// schemas is huma's registry, taught what it cannot see in a Go type: which
// strings are enums, what is null on the wire, and what each thing means.
type schemas struct {
	huma.Registry
	words vocabulary
}

func newSchemas() *schemas {
	s := &schemas{Registry: huma.NewMapRegistry(schemaPrefix, schemaName), words: newVocabulary()}
	for from, to := range s.words.aliases {
		s.RegisterTypeAlias(from, to)
	}
	return s
}

// schemaName keeps the types of the log apart from those of the API that have the same name.
func schemaName(t reflect.Type, hint string) string {
	t = indirect(t)
	name := huma.DefaultSchemaNamer(t, hint)
	switch {
	case !isLogged(t):
		return name
	case reflect.PointerTo(t).Implements(reflect.TypeFor[events.Data]()):
		return name + "Data"
	default:
		return "Logged" + name
	}
}

// of returns the schema of t, registering those that it refers to.
func (s *schemas) of(t reflect.Type) *huma.Schema {
	t = indirect(t)
	if values, ok := s.words.enums[t]; ok {
		return s.define(schemaName(t, ""), &huma.Schema{Type: huma.TypeString, Enum: values})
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
	typeName := schemaName(t, "")
	object.Description = s.words.meanings[typeName]
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		tagged, ok := object.Properties[name]
		if !ok {
			continue
		}
		property := s.of(field.Type)
		if field.Type == reflect.TypeFor[api.JSON]() && slices.Contains(s.words.objects, name) {
			property = &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
		}
		qualified := typeName + "." + name
		if field.Type.Kind() == reflect.Pointer && slices.Contains(object.Required, name) || slices.Contains(s.words.nullable, qualified) {
			property = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
		property.Description = tagged.Description
		for _, key := range []string{name, qualified} {
			if meaning, ok := s.words.meanings[key]; ok && (key == qualified || !isLogged(t)) {
				property.Description = meaning
			}
		}
		object.Properties[name] = property
	}
}

// isLogged reports whether t is part of an event. Its fields then hold references and hashes, where the API's hold content.
func isLogged(t reflect.Type) bool { return t.PkgPath() == reflect.TypeFor[events.Record]().PkgPath() }

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
