package toolset

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/api"
)

// members is a JSON object that keeps its order, which a model follows, and the spelling of its names and values.
type members []member

type member struct {
	name           string
	spelled, value api.JSON
}

// membersOf returns nothing unless value is an object.
func membersOf(value api.JSON) (object members) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), api.Verbatim)
	if opening, _ := decoder.ReadToken(); opening.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		spelled, _ := decoder.ReadValue() // the object is valid, so nothing here fails
		spelled = spelled.Clone()
		name, _ := jsontext.AppendUnquote(nil, spelled)
		value, _ := decoder.ReadValue()
		object = append(object, member{string(name), api.JSON(spelled), api.JSON(value.Clone())})
	}
	return object
}

func (object members) index(name string) int {
	return slices.IndexFunc(object, func(m member) bool { return m.name == name })
}

// get returns nil for a name that is absent.
func (object members) get(name string) api.JSON {
	if i := object.index(name); i >= 0 {
		return object[i].value
	}
	return nil
}

// with sets a member, whose name needs no escape.
func (object members) with(name string, value api.JSON) members {
	if i := object.index(name); i >= 0 {
		object[i].value = value
		return object
	}
	return append(object, member{name, api.JSON(`"` + name + `"`), value})
}

func (object members) json() api.JSON {
	pairs := make([]string, len(object))
	for i, m := range object {
		pairs[i] = string(m.spelled) + ":" + string(m.value)
	}
	return api.JSON("{" + strings.Join(pairs, ",") + "}")
}
