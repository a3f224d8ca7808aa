package api

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// WithoutMembers returns a valid object as it was written, less the members that drop selects.
// It returns any other value unchanged.
func WithoutMembers(object JSON, drop func(name string, value JSON) bool) JSON {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), Verbatim)
	if opening, _ := decoder.ReadToken(); opening.Kind() != '{' {
		return object
	}
	kept := JSON("{")
	for decoder.PeekKind() == '"' {
		spelled, _ := decoder.ReadValue() // the object is valid, so nothing here fails
		spelled = spelled.Clone()
		value, _ := decoder.ReadValue()
		if name, _ := jsontext.AppendUnquote(nil, spelled); !drop(string(name), JSON(value)) {
			kept = append(append(append(append(kept, spelled...), ':'), value...), ',')
		}
	}
	return append(bytes.TrimSuffix(kept, []byte(",")), '}')
}
