package variables

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a transcript must not depend on the machine having zone files
)

const longestZone = 64

var (
	zones    sync.Map // name to *time.Location
	zoneWord = regexp.MustCompile(`[a-z]+`)
)

// Zone finds an IANA time zone, in any letter case that real flows use, or
// returns nil.
func Zone(name string) *time.Location {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location)
	}
	lower := strings.ToLower(strings.ReplaceAll(name, " ", "_"))
	if lower == "" || lower == "local" || lower == "localtime" || len(name) > longestZone {
		return nil
	}
	titled := zoneWord.ReplaceAllStringFunc(lower, func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
	// Only spellings that load are kept, so no call can change what a later one gets.
	spellings := []string{name, titled, strings.ToUpper(name)}
	for _, spelling := range spellings {
		if known, ok := zones.Load(spelling); ok {
			return known.(*time.Location)
		}
	}
	for _, spelling := range spellings {
		if zone, err := time.LoadLocation(spelling); err == nil {
			zones.Store(spelling, zone)
			return zone
		}
	}
	return nil
}

// Clock gives the system variables that tell the time. zone names the zone of
// those that do not name their own.
func Clock(name string, now time.Time, zone string) (string, bool) {
	if name == "current_time_ms" {
		return strconv.FormatInt(now.UnixMilli(), 10), true
	}
	what, ok := strings.CutPrefix(name, "current_")
	if !ok {
		return "", false
	}
	what, own, named := strings.Cut(what, "_")
	if named {
		zone = own
	}
	format := clockFormats[what]
	if format == nil {
		return "", false
	}
	location := Zone(zone)
	if location == nil {
		return "", false
	}
	return format(now.In(location)), true
}

var clockFormats = map[string]func(time.Time) string{
	"time": func(now time.Time) string { return now.Format("Monday, January 2, 2006 at 3:04 PM MST") },
	"hour": func(now time.Time) string {
		hundredths := math.Round(float64(now.Hour()*60+now.Minute()) * 100 / 60)
		return strconv.FormatFloat(hundredths/100, 'f', -1, 64)
	},
	"calendar": func(now time.Time) string {
		days := make([]string, 14)
		for i := range days {
			noon := time.Date(now.Year(), now.Month(), now.Day()+i, 12, 0, 0, 0, now.Location())
			days[i] = noon.Format("Monday, January 2, 2006 MST")
		}
		days[0] += " (Today)"
		return strings.Join(days, "\n")
	},
}
