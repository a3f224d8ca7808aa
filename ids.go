package onceward

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// CallID joins a turn's id and a call's key. Because the caller picks both, a
// retried submit names the same call.
func CallID(turn, key string) string { return turn + "." + key }

// SplitCallID undoes CallID. Neither part can hold a dot.
func SplitCallID(id string) (turn, key string) {
	turn, key, _ = strings.Cut(id, ".")
	return turn, key
}

// IDRule is the shape of one kind of id: letters, digits and some punctuation.
type IDRule struct {
	name        string
	punctuation string
	maxLength   int
}

// The shapes of the ids that callers choose.
var (
	TurnIDs   = IDRule{"turn", "_-", 100}
	CallKeys  = IDRule{"key", "_:-", 128}
	SlotNames = IDRule{"slot", "_.:-", 200}
	ChatIDs   = IDRule{"chatId", "_-", 128}
	ToolNames = IDRule{"tool", "_.:/-", 200}
)

// Check refuses an id that does not have the shape.
func (r IDRule) Check(id string) error {
	if id == "" || len(id) > r.maxLength || strings.ContainsFunc(id, r.forbids) {
		return Refuse(CodeInvalid, "%s must match [A-Za-z0-9%s]{1,%d}", r.name, r.punctuation, r.maxLength)
	}
	return nil
}

func (r IDRule) forbids(c rune) bool {
	alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
	return !alphanumeric && !strings.ContainsRune(r.punctuation, c)
}

// MaxOpaqueBytes is the longest id that Onceward takes without reading it: that
// of a user, a workspace or an execution.
const MaxOpaqueBytes = 256

// CheckOpaque refuses such an id if it is empty, too long, or not plain text. That
// rules out U+FFFD, which decoding makes of all that is not Unicode: two users would become one.
func CheckOpaque(name, id string) error {
	if id == "" || len(id) > MaxOpaqueBytes || strings.ContainsRune(id, utf8.RuneError) || strings.ContainsFunc(id, unicode.IsControl) {
		return Refuse(CodeInvalid, "%s must be 1 to %d bytes of valid text without control characters", name, MaxOpaqueBytes)
	}
	return nil
}
