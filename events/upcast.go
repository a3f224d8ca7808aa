package events

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Rewrite returns an Upcaster that lets change edit an event's members. Those
// that it leaves alone are kept as they were written.
func Rewrite(change func(members map[string]jsontext.Value) error) Upcaster {
	return func(old []byte) ([]byte, error) {
		members := map[string]jsontext.Value{}
		if err := json.Unmarshal(old, &members); err != nil {
			return nil, err
		}
		if err := change(members); err != nil {
			return nil, err
		}
		return json.Marshal(members)
	}
}

// Unchanged is the Upcaster to a version that only adds optional members.
func Unchanged(old []byte) ([]byte, error) { return old, nil }
