package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/araddon/dateparse"
	"github.com/xhit/go-str2duration/v2"
)

// moment is a flag that holds a time, or how long ago it was. Unset, it is the zero time.
type moment struct{ time.Time }

func (m *moment) UnmarshalText(text []byte) (err error) {
	m.Time, err = parseMoment(string(text), time.Now())
	return err
}

// parseMoment reads a time without a zone in that of now.
func parseMoment(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	lower := strings.ToLower(text)
	if days, found := map[string]int{"today": 0, "yesterday": 1}[lower]; found {
		return time.Date(now.Year(), now.Month(), now.Day()-days, 0, 0, 0, 0, now.Location()), nil
	}
	units := strings.NewReplacer(" ", "", "ago", "", "weeks", "w", "week", "w", "days", "d", "day", "d", "hours", "h", "hour", "h",
		"minutes", "m", "minute", "m", "min", "m", "seconds", "s", "second", "s")
	if ago, err := str2duration.ParseDuration(units.Replace(lower)); err == nil {
		return now.Add(-ago.Abs()), nil
	}
	if exact, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return exact, nil
	}
	if _, err := dateparse.ParseStrict(text); errors.Is(err, dateparse.ErrAmbiguousMMDD) {
		return time.Time{}, fmt.Errorf("%q could have the day or the month first; write it as YYYY-MM-DD", text)
	}
	parsed, err := dateparse.ParseIn(text, now.Location())
	if err != nil || parsed.Year() < 1970 {
		return time.Time{}, fmt.Errorf("%q is not a time; write one such as 2026-03-01, 2026-03-01T09:00:00Z, yesterday, 90m or 7d", text)
	}
	// Package time takes a name that it does not know for UTC.
	if zone, offset := parsed.Zone(); offset == 0 && parsed.Location() != now.Location() && zone != "" && zone != "UTC" && zone != "GMT" {
		return time.Time{}, fmt.Errorf("the zone %s is ambiguous; write its offset, such as -05:00", zone)
	}
	return parsed, nil
}
