package timetext_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/timetext"
)

func TestTheSpellingsOfAMoment(t *testing.T) {
	zone := time.FixedZone("CET", 3600)
	now := time.Date(2026, 3, 15, 12, 30, 0, 0, zone)
	midnight, nine := time.Date(2026, 3, 1, 0, 0, 0, 0, zone), time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		"90m": now.Add(-90 * time.Minute), "1H30M": now.Add(-90 * time.Minute), "-2h": now.Add(-2 * time.Hour),
		"7d": now.AddDate(0, 0, -7), "2 weeks ago": now.AddDate(0, 0, -14), "5 minutes": now.Add(-5 * time.Minute),
		"Today": midnight.AddDate(0, 0, 14), "yesterday": midnight.AddDate(0, 0, 13),
		" 2026-03-01\r\n": midnight, "2026/03/01": midnight, "20260301": midnight, "1 March 2026": midnight, "Mar 1, 2026": midnight,
		"2026-03-01T09:00:00Z": nine, "2026-03-01t09:00:00z": nine, "2026-03-01 10:00": nine, "2026-03-01T04:00:00-05:00": nine,
		"2026-03-01 09:00:00 UTC": nine, "Sun, 01 Mar 2026 09:00:00 GMT": nine, "1772355600": nine, "1772355600000": nine,
		"1w2d3h": now.Add(-219 * time.Hour), "1.5 days ago": now.Add(-36 * time.Hour), "2026-3-1": midnight, "March 1st, 2026": midnight,
		"2026-03": midnight, "01-Mar-2026": midnight, "Sunday, March 1, 2026 at 10am": nine, "2026-03-01 10:00:00 CET": nine,
		"Sun Mar  1 09:00:00 UTC 2026": nine, "Sun Mar  1 10:00:00 CET 2026": nine, "Sun Mar 1 04:00:00 2026 -0500": nine,
		"2026-03-01 09:00:00.000+00": nine, "2026-03-01 04:00:00 -0500 EST": nine, "2026-03-01 09:00:00 +0000 UTC": nine, "20260301T090000Z": nine,
	} {
		got, err := timetext.Parse(text, now)
		require.NoError(t, err, text)
		require.True(t, want.Equal(got), "%q gave %s", text, got)
	}
	for text, cause := range map[string]string{
		"03/04/2026": "day or the month", "03.04.2026": "day or the month", "2026-03-01 09:00:00 EST": "zone EST",
		"soon": "not a time", "": "not a time", "15": "not a time", "2026-02-30": "not a time",
		"3-4-26 09:00": "day or the month", "99999999w": "not a time", "ago": "not a time",
	} {
		_, err := timetext.Parse(text, now)
		require.ErrorContains(t, err, cause, text)
	}
}
