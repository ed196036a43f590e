package intl

import (
	"fmt"
	"time"
)

// zoneNames are what one locale calls the zones.
type zoneNames struct {
	// Prefix and Minus spell an offset, as in GMT-5. Zero has the offset of UTC for each width.
	Prefix, Minus string
	Zero          map[string]string
	// Zones gives an index of Histories for each zone and width.
	Zones     map[string]map[string]int
	Histories []struct {
		// Since is the Unix millisecond from which each offset has had the name in Names.
		Since int64
		Names map[int]string
	}
}

func zoneName(locale, width string, at time.Time) (string, error) {
	names, err := load[zoneNames](locale + ".zones")
	if err != nil {
		return "", err
	}
	_, offset := at.Zone()
	if width == "shortOffset" || width == "longOffset" {
		return names.offset(offset, width), nil
	}
	zone := at.Location().String()
	if index, ok := names.Zones[zone][width]; ok {
		history := names.Histories[index]
		name, named := history.Names[offset]
		if named && (at.UnixMilli() >= history.Since || zone == "UTC") {
			return name, nil
		}
	}
	return "", rangeError(`the name of the zone %s in %d is not supported; use timeZoneName: "shortOffset" or "longOffset"`, zone, at.Year())
}

func (n *zoneNames) offset(seconds int, width string) string {
	if seconds == 0 {
		return n.Zero[width]
	}
	sign := "+"
	if seconds < 0 {
		sign, seconds = n.Minus, -seconds
	}
	hours, minutes := seconds/3600, seconds/60%60
	text := fmt.Sprintf("%d:%02d", hours, minutes)
	if width == "longOffset" {
		text = fmt.Sprintf("%02d:%02d", hours, minutes)
	} else if seconds%3600 == 0 {
		text = fmt.Sprint(hours)
	}
	if seconds%60 != 0 {
		text += fmt.Sprintf(":%02d", seconds%60)
	}
	return n.Prefix + sign + text
}
