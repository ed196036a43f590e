package spoken

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

type calendarNames struct {
	// weekdays start with Sunday.
	weekdays [7]string
	// months are in the case that they take beside a day, such as the genitive in Polish.
	months [12]string
}

var errNoDate = errors.New("the value has a time but no date")

// Date says the day of a value, without its year: "Tuesday, January 6". An instant is
// told in the locale's zone. A date without an offset is never moved.
func Date(value string, in Locale) (string, error) {
	when, err := readMoment(value, in.zone())
	if err != nil {
		return "", err
	}
	if !when.hasDate {
		return "", errNoDate
	}
	tag := tagOf(in.Language)
	style, known := nearest(dateStyles, tag)
	if !known {
		return when.wall.Format(time.DateOnly), nil
	}
	names, _ := nearest(namesByLanguage, tag)
	return style.say(when.wall, names), nil
}

func (s dateStyle) say(day time.Time, names calendarNames) string {
	dayOfMonth := strconv.Itoa(day.Day())
	if day.Day() == 1 && s.first != "" {
		dayOfMonth = s.first
	}
	return strings.NewReplacer(
		"{weekday}", names.weekdays[day.Weekday()],
		"{month}", names.months[day.Month()-time.January],
		"{m}", strconv.Itoa(int(day.Month())),
		"{d}", dayOfMonth,
	).Replace(s.pattern)
}
