package httpapi

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// addUnions describes the types whose shape depends on one of their fields. Go has one struct for each.
func (s *schemas) addUnions() (logEvent, builtInTools *huma.Schema) {
	s.splitSettlement()
	return s.splitLogEvent(), s.addBuiltInTools()
}

// splitSettlement gives each outcome a type of its own, so that a client cannot take one for another.
func (s *schemas) splitSettlement() {
	whole := s.objectOf(reflect.TypeFor[api.Settlement]())
	succeeded := variant(whole, "outcome", onceward.Succeeded)
	delete(succeeded.Properties, "reason")
	notStarted, unknown := variant(whole, "outcome", onceward.NotStarted), variant(whole, "outcome", onceward.OutcomeUnknown)
	notStarted.Required, unknown.Required = append(notStarted.Required, "reason"), append(unknown.Required, "reason")
	s.union("Settlement", "outcome",
		s.define("SucceededSettlement", succeeded),
		s.define("FailedSettlement", variant(whole, "outcome", onceward.Failed)),
		s.define("NotStartedSettlement", notStarted),
		s.define("OutcomeUnknownSettlement", unknown))
}

// splitLogEvent gives each type of event its own data.
func (s *schemas) splitLogEvent() *huma.Schema {
	whole := s.objectOf(reflect.TypeFor[api.LogEvent]())
	var (
		names            []any
		bodies, variants []*huma.Schema
	)
	for _, definition := range events.Catalogue() {
		data := definition.New()
		event := variant(whole, "type", data.Type())
		event.Properties["data"] = s.of(reflect.TypeOf(data))
		names, bodies = append(names, data.Type()), append(bodies, event.Properties["data"])
		variants = append(variants, s.define(reflect.TypeOf(data).Elem().Name()+"Event", event))
	}
	told := s.objectOf(reflect.TypeFor[api.HistoryEvent]())
	told.Properties["type"] = s.define("EventType", &huma.Schema{Type: huma.TypeString, Enum: names})
	told.Properties["data"] = &huma.Schema{AnyOf: bodies, Description: "As in the LogEvent of the same type."}
	return s.union("LogEvent", "type", variants...)
}

// addBuiltInTools describes the arguments and the data of our desktop's own tools, by their names.
func (s *schemas) addBuiltInTools() *huma.Schema {
	operation := func(t reflect.Type, name string) *huma.Schema {
		s.objectOf(t).Properties["operation"] = constant(name)
		return s.of(t)
	}
	terminal := s.union("TerminalOperation", "operation",
		operation(reflect.TypeFor[api.TerminalArgs](), api.OperationRun),
		operation(reflect.TypeFor[api.TerminalInputArgs](), api.OperationInput))
	return s.define("BuiltInTools", record(map[string]*huma.Schema{
		onceward.TerminalTool: record(map[string]*huma.Schema{"args": terminal, "data": s.of(reflect.TypeFor[api.TerminalResult]())}),
		api.ReadFileTool:      builtIn[api.ReadFileArgs, api.ReadFileData](s),
		api.WriteFileTool:     builtIn[api.WriteFileArgs, api.WriteFileData](s),
		api.EditFileTool:      builtIn[api.EditFileArgs, api.EditFileData](s),
		api.ListFilesTool:     builtIn[api.ListFilesArgs, api.ListFilesData](s),
		api.SearchFilesTool:   builtIn[api.SearchFilesArgs, api.SearchFilesData](s),
		api.ImportFilesTool:   builtIn[api.ImportFilesArgs, api.ImportFilesData](s),
	}))
}

func builtIn[Args, Data any](s *schemas) *huma.Schema {
	return record(map[string]*huma.Schema{"args": s.of(reflect.TypeFor[Args]()), "data": s.of(reflect.TypeFor[Data]())})
}

// objectOf returns the registered schema of a struct, to be changed in place.
func (s *schemas) objectOf(t reflect.Type) *huma.Schema { return s.SchemaFromRef(s.of(t).Ref) }

// define registers a schema under a name, and returns a reference to it.
func (s *schemas) define(name string, schema *huma.Schema) *huma.Schema {
	schema.Description = s.words.meanings[name]
	s.Map()[name] = schema
	return &huma.Schema{Ref: schemaPrefix + name}
}

// union defines a name as one of the variants, which are references to objects that differ in the constant field tag.
func (s *schemas) union(name, tag string, variants ...*huma.Schema) *huma.Schema {
	mapping := map[string]string{}
	for _, v := range variants {
		mapping[fmt.Sprint(s.SchemaFromRef(v.Ref).Properties[tag].Enum[0])] = v.Ref
	}
	return s.define(name, &huma.Schema{OneOf: variants, Discriminator: &huma.Discriminator{PropertyName: tag, Mapping: mapping}})
}

// variant returns a copy of an object in which the field tag has one value.
func variant[T ~string](object *huma.Schema, tag string, value T) *huma.Schema {
	properties := maps.Clone(object.Properties)
	properties[tag] = constant(string(value))
	return &huma.Schema{Type: huma.TypeObject, Properties: properties, Required: slices.Clone(object.Required)}
}

func constant(value string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: []any{value}}
}

// record returns an object that has all of the properties.
func record(properties map[string]*huma.Schema) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Properties: properties, Required: slices.Sorted(maps.Keys(properties))}
}
