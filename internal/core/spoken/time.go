package spoken

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

var (
	errNoTime     = errors.New("the value has a date but no time")
	errEitherHalf = errors.New("the value could be before or after noon; use a time such as 2:30 PM, 14:30 or 02:30")
)

// Time says the time of day of a value, without its seconds: "2:30 PM", or "2 PM" on the hour.
// An instant is told in the locale's zone. A time without an offset is never moved.
func Time(value string, in Locale) (string, error) {
	when, err := readMoment(value, in.zone())
	if err != nil {
		return "", err
	}
	if !when.hasTime {
		return "", errNoTime
	}
	style, known := nearest(clockStyles, tagOf(in.Language))
	if !known {
		return when.wall.Format("15:04"), nil
	}
	if when.eitherHalf && style.hasTwelveHours() {
		return "", errEitherHalf
	}
	return style.say(when.wall), nil
}

func (s clockStyle) say(wall time.Time) string {
	pattern := s.pattern
	if wall.Minute() == 0 && s.onTheHour != "" {
		pattern = s.onTheHour
	}
	hour := strconv.Itoa(wall.Hour())
	if s.hasTwelveHours() {
		hour = wall.Format("3")
	}
	return strings.NewReplacer(
		"{h}", hour,
		"{mm}", wall.Format("04"),
		"{m}", strconv.Itoa(wall.Minute()),
		"{period}", s.periodAt(wall.Hour()),
	).Replace(pattern)
}

func (s clockStyle) hasTwelveHours() bool {
	return len(s.periods) > 0
}

func (s clockStyle) periodAt(hour int) string {
	name := ""
	for _, period := range s.periods {
		if hour >= period.fromHour {
			name = period.name
		}
	}
	return name
}
