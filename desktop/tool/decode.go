package tool

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward/api"
)

// maxShapeDepth ends the description of a type that contains itself.
const maxShapeDepth = 5

// Decode reads the arguments into args. Keys match by exact case. An unknown
// one is an error: whoever approved the call saw it, and expects it to count.
//
// The error is for the model. It names the wrong argument and gives the shape of
// the right ones, in which a field tagged omitzero or omitempty is optional.
func (c Call) Decode(args any) error {
	err := json.Unmarshal(c.Args, args, api.Verbatim, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	fault := "the arguments do not fit the tool's schema"
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		name := strings.ReplaceAll(string(wrong.JSONPointer[1:]), "/", ".")
		switch {
		case errors.Is(err, json.ErrUnknownName):
			fault += fmt.Sprintf(": there is no argument %.100q", name)
		case wrong.GoType != nil:
			fault += fmt.Sprintf(": %.100q is not a valid %s", name, shapeOf(wrong.GoType, 1))
		}
	}
	return fmt.Errorf("%s; send %s", fault, shapeOf(reflect.TypeOf(args), 0))
}

// shapeOf describes the JSON that decodes into t, such as {"path": string, "lines"?: integer}.
func shapeOf(t reflect.Type, depth int) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch zero, methods := reflect.Zero(t), reflect.PointerTo(t); {
	case t.Kind() == reflect.String, methods.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "string"
	case depth > maxShapeDepth, methods.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return "value"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		if t.Elem().Kind() == reflect.Uint8 {
			return "base64 string"
		}
		return "[" + shapeOf(t.Elem(), depth+1) + ", ...]"
	case t.Kind() == reflect.Map:
		return "{string: " + shapeOf(t.Elem(), depth+1) + ", ...}"
	case t.Kind() == reflect.Struct:
		return "{" + strings.Join(membersOf(t, depth), ", ") + "}"
	default:
		return "value"
	}
}

func membersOf(t reflect.Type, depth int) (members []string) {
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || name == "-" || field.Anonymous && name == "" {
			continue
		}
		member := strconv.Quote(cmp.Or(name, field.Name))
		if strings.Contains(options, "omit") {
			member += "?"
		}
		members = append(members, member+": "+shapeOf(field.Type, depth+1))
	}
	return members
}
