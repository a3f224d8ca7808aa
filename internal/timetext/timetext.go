// Package timetext reads times and durations as people write them.
package timetext

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	unitNames = strings.NewReplacer(" ", "", "weeks", "w", "week", "w", "days", "d", "day", "d", "hours", "h", "hour", "h",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "seconds", "s", "second", "s")
	weeksAndDays = regexp.MustCompile(`^(?:([\d.]+)w)?(?:([\d.]+)d)?(.*)$`)

	dayOrMonthFirst = regexp.MustCompile(`^\d\d?[/.-]\d\d?[/.-]\d\d`)
	unixTime        = regexp.MustCompile(`^\d{10}(\d{3}){0,3}$`)
	// decoration is what a date means the same without: a weekday, commas, "at", and the suffix of "1st".
	decoration = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|,| AT |(\d)(?:ST|ND|RD|TH)\b`)
	zoneName   = regexp.MustCompile(` ([A-Z]{2,4}T)\b`)

	// A spelling of a time is one of each of these, in this order.
	dateLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 January 2006", "2 Jan 2006", "2-Jan-2006", "January 2 2006", "Jan 2 2006"}
	timeLayouts = []string{"", "T15:04", "T15:04:05", "T150405", "150405", " 15:04", " 15:04:05", " 3PM", " 3 PM", " 3:04PM", " 3:04 PM", " 3:04:05PM", " 3:04:05 PM"}
	zoneLayouts = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " Z07", " -0700 MST", " -0700 Z"}
	// otherLayouts are a month, a year, and what date(1) and git print.
	otherLayouts = []string{"2006-01", "January 2006", "Jan 2006", "2006", "Jan 2 15:04:05 2006", "Jan 2 15:04:05 Z07 2006", "Jan 2 15:04:05 2006 Z0700"}
)

// ParseDuration is time.ParseDuration in any letter case, with weeks, days and units that are spelled out.
func ParseDuration(text string) (time.Duration, bool) {
	parts := weeksAndDays.FindStringSubmatch(unitNames.Replace(strings.ToLower(strings.TrimSpace(text))))
	if parts == nil || parts[0] == "" {
		return 0, false
	}
	var total time.Duration
	for i, part := range []struct {
		unit  string
		times time.Duration
	}{{"h", 7 * 24}, {"h", 24}, {"", 1}} {
		if parts[i+1] == "" {
			continue
		}
		d, err := time.ParseDuration(parts[i+1] + part.unit)
		if err != nil || d < 0 || d > (math.MaxInt64-total)/part.times {
			return 0, false
		}
		total += d * part.times
	}
	return total, true
}

// Parse reads a time without a zone in that of now.
func Parse(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	lower := strings.ToLower(text)
	if days, found := map[string]int{"today": 0, "yesterday": 1}[lower]; found {
		return time.Date(now.Year(), now.Month(), now.Day()-days, 0, 0, 0, 0, now.Location()), nil
	}
	if ago, ok := ParseDuration(strings.TrimSuffix(strings.TrimPrefix(lower, "-"), "ago")); ok {
		return now.Add(-ago), nil
	}
	if unixTime.MatchString(text) {
		nanoseconds, err := strconv.ParseInt((text + "000000000")[:19], 10, 64)
		if err == nil {
			return time.Unix(0, nanoseconds), nil
		}
	}
	plain := strings.Join(strings.Fields(decoration.ReplaceAllString(strings.ToUpper(text), "$1 ")), " ")
	plain = strings.NewReplacer(" UTC", " Z", " GMT+", " +", " GMT-", " -", " GMT", " Z").Replace(plain)
	for _, layout := range layouts() {
		if parsed, err := time.ParseInLocation(layout, plain, now.Location()); err == nil && parsed.Year() >= 1970 {
			return parsed, nil
		}
	}
	if dayOrMonthFirst.MatchString(plain) {
		return time.Time{}, fmt.Errorf("%q could have the day or the month first; write it as YYYY-MM-DD", text)
	}
	if zone := zoneName.FindStringSubmatch(plain); zone != nil {
		return parseInNamedZone(strings.Replace(plain, zone[0], "", 1), zone[1], now)
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write one such as 2026-03-01, 2026-03-01T09:00:00Z, yesterday, 90m or 7d", text)
}

// parseInNamedZone takes only the name that the local zone had at that time. Others can stand for several offsets.
func parseInNamedZone(text, zone string, now time.Time) (time.Time, error) {
	parsed, err := Parse(text, now)
	if local, _ := parsed.Zone(); err == nil && local != zone {
		return time.Time{}, fmt.Errorf("the zone %s is ambiguous; write its offset, such as -05:00", zone)
	}
	return parsed, err
}

func layouts() []string {
	all := slices.Clone(otherLayouts)
	for _, date := range dateLayouts {
		for _, clock := range timeLayouts {
			for _, zone := range zoneLayouts {
				all = append(all, date+clock+zone)
			}
		}
	}
	return all
}
