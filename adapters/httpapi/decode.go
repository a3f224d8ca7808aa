package httpapi

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/jsonclip"
)

// strict is the backend API's reading: no unknown field and no duplicate key.
var strict = json.JoinOptions(api.Verbatim, jsontext.AllowDuplicateNames(false), json.RejectUnknownMembers(true))

// decode reads a body into v. If it is a result, nothing inside its data is a reason to refuse it.
func decode[T any](body []byte, v *T, options json.Options, result bool) error {
	body = bytes.TrimPrefix(body, []byte("\ufeff")) // as in a file that a Windows editor saved
	if jsontext.Value(body).Kind() != '{' {
		return onceward.Refuse(onceward.CodeInvalid, "the request body must be a JSON object")
	}
	err := api.UnmarshalShared(body, v, options)
	if err == nil {
		return nil
	}
	shallow := clipNesting(body)
	if !result {
		if len(shallow) < len(body) {
			return onceward.Refuse(onceward.CodeInvalid, "the request body is nested too deep; the limit is %d levels", onceward.MaxNesting)
		}
		return explain(err)
	}
	if err := json.Unmarshal(withoutData(shallow), new(T), options); err != nil {
		return explain(err)
	}
	*v = *new(T)
	return explain(api.Unmarshal(shallow, v))
}

// keptDepth leaves clipped data, one level down in its body, still deeper than
// the limit, so that it is recorded as omitted and never as what was sent.
const keptDepth = onceward.MaxNesting + 2

// clipNesting empties every array and object at keptDepth. The JSON library
// gives up at a depth of its own, even on a value that it only skips.
func clipNesting(body []byte) []byte {
	clipper := jsonclip.Clipper{Depth: keptDepth}
	return clipper.Append(make([]byte, 0, len(body)), body)
}

// withoutData returns an object with 0 for the value of its key "data". What it cannot read, it returns unchanged.
func withoutData(object []byte) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), api.Verbatim)
	if _, err := decoder.ReadToken(); err != nil {
		return object
	}
	for {
		key, err := decoder.ReadToken()
		if err != nil || key.Kind() != '"' {
			return object
		}
		isData := key.String() == "data"
		value, err := decoder.ReadValue()
		if err != nil {
			return object
		}
		if end := int(decoder.InputOffset()); isData {
			return slices.Concat(object[:end-len(value)], []byte("0"), object[end:])
		}
	}
}

// explain words a decoding error. The library's own words can quote content.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return onceward.Refuse(onceward.CodeInvalid, "the request body has a duplicate key near byte %d", syntax.ByteOffset)
		}
		return onceward.Refuse(onceward.CodeInvalid, "the request body is not valid JSON near byte %d", syntax.ByteOffset)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return onceward.Refuse(onceward.CodeInvalid, "the request body is not valid JSON")
	}
	field, _ := api.CutUnits(strings.Join(slices.Collect(semantic.JSONPointer.Tokens()), "."), 100)
	if errors.Is(err, json.ErrUnknownName) {
		return onceward.Refuse(onceward.CodeInvalid, "unknown field %q; see /openapi.json for this route's fields", field)
	}
	return onceward.Refuse(onceward.CodeInvalid, "field %q must be %s", field, jsonTypeOf(semantic.GoType))
}

func jsonTypeOf(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case t.Kind() == reflect.String || t == reflect.TypeFor[api.Text]():
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "an array"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}
