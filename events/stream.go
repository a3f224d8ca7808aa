package events

import "strings"

// Stream names the events of one aggregate: its Kind, a hyphen, and its id.
type Stream string

// Kind is the kind of aggregate that a stream belongs to.
type Kind string

// The kinds of streams. A turn's calls live in the turn's stream, so that Stop
// and a claim race for one version.
const (
	Turns          Kind = "turn"
	Slots          Kind = "slot"
	Devices        Kind = "device"
	Keys           Kind = "key"
	Sessions       Kind = "session"
	Pairings       Kind = "pairing"
	SignIns        Kind = "signin"
	Authorizations Kind = "authorization"
	Grants         Kind = "grant"
)

// Stream returns the stream of the aggregate id.
func (k Kind) Stream(id string) Stream { return Stream(string(k) + "-" + id) }

// Split undoes Kind.Stream.
func (s Stream) Split() (kind Kind, id string) {
	name, id, _ := strings.Cut(string(s), "-")
	return Kind(name), id
}
