package cli

import (
	"time"

	"github.com/onceward/onceward/internal/timetext"
)

// moment is a flag that holds a time, or how long ago it was. Unset, it is the zero time.
type moment struct{ time.Time }

func (m *moment) UnmarshalText(text []byte) (err error) {
	m.Time, err = timetext.Parse(string(text), time.Now())
	return err
}
