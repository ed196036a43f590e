package intl

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // imported here, since the child runs before the init of any package that it does not import
)

// greenwich stands for the aliases of UTC that are called Greenwich Mean Time.
const greenwich = "Etc/GMT+0"

// zoneID is what resolvedOptions reports.
func zoneID(zone *time.Location) string {
	if zone.String() == greenwich {
		return "UTC"
	}
	return zone.String()
}

// findZone takes any alias, in any case.
func findZone(name string) (*time.Location, error) {
	if zone, ok := offsetZone(name); ok {
		return zone, nil
	}
	// The list also keeps a script from naming any other file to LoadLocation.
	ids, err := load[map[string]string]("zones")
	if err != nil {
		return nil, err
	}
	id, ok := (*ids)[strings.ToLower(name)]
	if !ok {
		return nil, rangeError("Invalid time zone specified: %q; use an IANA name such as America/New_York", name)
	}
	return time.LoadLocation(id)
}

func isOffset(name string) bool {
	return strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-")
}

// offsetZone reads a zone such as +05:30.
func offsetZone(name string) (*time.Location, bool) {
	if !isOffset(name) {
		return nil, false
	}
	match := regexp.MustCompile(`^.([01]\d|2[0-3])(?::?([0-5]\d))?$`).FindStringSubmatch(name)
	if match == nil {
		return nil, false
	}
	hours, _ := strconv.Atoi(match[1])
	minutes, _ := strconv.Atoi(match[2]) // 0 if there are none
	seconds := hours*3600 + minutes*60
	if name[0] == '-' {
		seconds = -seconds
	}
	id := time.Time{}.In(time.FixedZone("", seconds)).Format("-07:00")
	return time.FixedZone(id, seconds), true
}
