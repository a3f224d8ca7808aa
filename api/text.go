package api

import (
	"errors"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is a JSON string kept as it was spelled, so that a lone surrogate or a
// byte that is not UTF-8 reads back unchanged. The zero Text is empty.
type Text struct{ quoted string }

// TextOf returns s as Text.
func TextOf(s string) Text {
	if s == "" {
		return Text{}
	}
	quoted, _ := jsontext.AppendQuote(nil, s) // it replaces invalid UTF-8, and says so
	return Text{string(quoted)}
}

// String returns the text, with U+FFFD for whatever is not valid Unicode.
func (t Text) String() string {
	s, _ := jsontext.AppendUnquote(nil, t.quoted) // as in TextOf
	return string(s)
}

// Cut returns at most the first limit UTF-16 units of t.
func (t Text) Cut(limit int) Text {
	if len(t.quoted) <= limit {
		return t
	}
	if head, cut := CutUnits(t.String(), limit); cut {
		return TextOf(head)
	}
	return t
}

// MarshalJSON writes the string as it was spelled.
func (t Text) MarshalJSON() ([]byte, error) {
	if t.quoted == "" {
		return []byte(`""`), nil
	}
	return []byte(t.quoted), nil
}

// UnmarshalJSON accepts a string, or null for the empty one.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch spelled := string(data); {
	case spelled == "null" || spelled == `""`:
		*t = Text{}
	case jsontext.Value(data).Kind() == '"':
		*t = Text{spelled}
	default:
		return errors.New("want a string")
	}
	return nil
}

// CutUnits returns the longest start of s within limit UTF-16 units, which is
// how the device protocol counts lengths, and whether anything was cut off.
func CutUnits(s string, limit int) (head string, cut bool) {
	for i, c := range s {
		if limit -= utf16.RuneLen(c); limit < 0 {
			return s[:i], true
		}
	}
	return s, false
}
