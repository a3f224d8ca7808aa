// Package api holds the requests and answers of the backend API and the device
// protocol, and the JSON rules that carry content across them unchanged.
package api

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward"
)

// JSON is a value that passes through as written, but for white space: numbers
// keep their digits, strings their escapes and objects their order.
type JSON = stdjson.RawMessage

// Verbatim are the options under which content is never refused or respelled,
// whether it holds lone surrogates, bytes that are not UTF-8 or repeated keys.
var Verbatim = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.PreserveRawStrings(true),
)

// Marshal encodes v under Verbatim. A nil slice becomes [], never null.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, Verbatim) }

// Unmarshal decodes data under Verbatim. Keys match by exact case, and unknown ones are dropped.
func Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v, Verbatim) }

// largeDocument is the size from which sharing saves more than it costs.
const largeDocument = 64 << 10

// UnmarshalShared decodes data under options, which extend Verbatim. The JSON values in v may be parts of data, so change neither.
func UnmarshalShared(data []byte, v any, options json.Options) error {
	if len(data) < largeDocument {
		return json.Unmarshal(data, v, options)
	}
	return json.Unmarshal(data, v, options, json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *JSON) error {
		spelled, err := decoder.ReadValue()
		end := int(decoder.InputOffset())
		*value = data[end-len(spelled) : end : end]
		return err
	})))
}

// CheckNesting refuses a value that is not JSON or nests deeper than onceward.MaxNesting.
func CheckNesting(name string, value JSON) error { return scan(name, value, Verbatim) }

// IsTooDeep reports whether a valid value nests deeper than onceward.MaxNesting.
func IsTooDeep(value JSON) bool {
	// Counting brackets is far quicker than reading them, and nearly always enough.
	brackets := bytes.Count(value, []byte("{")) + bytes.Count(value, []byte("["))
	return brackets > onceward.MaxNesting && CheckNesting("", value) != nil
}

// CheckArgs refuses anything but an object, within the limits of size and
// nesting, with no repeated key at any depth. With one, an approver and a tool
// could each read a different value.
func CheckArgs(args JSON) error {
	if len(args) > onceward.MaxArgsBytes {
		return onceward.Refuse(onceward.CodeTooLarge, "args has %d bytes; the limit is 1 MiB", len(args))
	}
	if jsontext.Value(args).Kind() != '{' {
		return onceward.Refuse(onceward.CodeInvalid, "args must be a JSON object")
	}
	return scan("args", args, jsontext.AllowInvalidUTF8(true))
}

// Canonical spells a valid value so that two are equal as JSON if they are equal
// as bytes. Numbers keep their digits.
func Canonical(value JSON) string {
	canonical := jsontext.Value(value).Clone()
	if canonical.Format(jsontext.ReorderRawObjects(true)) != nil {
		// Respelling would turn every lone surrogate and stray byte into the same character.
		_ = canonical.Format(Verbatim, jsontext.ReorderRawObjects(true)) // it leaves an invalid value as it is
	}
	return string(canonical)
}

// Compact returns a valid value without its white space, which is how Onceward stores and serves it.
func Compact(value JSON) JSON {
	compact := jsontext.Value(value).Clone()
	_ = compact.Compact() // it leaves an invalid value as it is
	return JSON(compact)
}

func scan(name string, value JSON, options json.Options) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), options)
	for {
		_, err := decoder.ReadToken()
		switch {
		case decoder.StackDepth() > onceward.MaxNesting:
			return onceward.Refuse(onceward.CodeInvalid, "%s is nested too deep; the limit is %d levels", name, onceward.MaxNesting)
		case err == nil:
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, jsontext.ErrDuplicateName):
			return onceward.Refuse(onceward.CodeInvalid, "%s has a duplicate key near byte %d", name, decoder.InputOffset())
		default:
			return onceward.Refuse(onceward.CodeInvalid, "%s is not valid JSON near byte %d", name, decoder.InputOffset())
		}
	}
}
