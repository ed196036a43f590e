package spoken

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A moment is what a value tells of a day and a time, on the listener's wall.
type moment struct {
	wall    time.Time
	hasDate bool
	hasTime bool
	// eitherHalf is set for a time such as 2:30, whose writer may have left out a PM.
	eitherHalf bool
}

var (
	errNotMoment  = errors.New("the value is not a date or a time, such as 2026-01-06, 14:30 or 2026-01-06T14:30:00Z")
	errDayOrder   = errors.New("the value's day and month could be in either order; use a date such as 2026-01-06")
	errNoSuchTime = errors.New("the value's hour, minute, second or offset is out of range")
	errNoSuchDay  = errors.New("the calendar has no such day")
	errWeekday    = errors.New("the value's weekday is not that of its date")
	errLoneOffset = errors.New("the value has an offset but no date, so its time in the agent's zone is unknown")

	unixTime = regexp.MustCompile(`^(\d{9,10})(?:\d{3})?(?:\.\d+)?$`)
	yearLast = regexp.MustCompile(`^\d\d?[-/.] ?\d\d?[-/.] ?\d{2,4}\b`)
	// datePart ends at the day of a date in figures, or at the year of one in words.
	datePart = regexp.MustCompile(`^(\d{4}[-/]\d\d?[-/]\d\d?|[a-z\d, ]+ \d{4})(?:$|(?:t|,? at |,? )(.+))`)
	ordinal  = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	timePart = regexp.MustCompile(`^(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?)? ?(?:([ap])\.? ?m\.?)?` +
		` ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$`)
)

func readMoment(value string, zone *time.Location) (moment, error) {
	value = strings.TrimSpace(value)
	if len(value) > maxLength {
		return moment{}, errNotMoment
	}
	value = strings.ToLower(strings.Join(strings.Fields(value), " "))
	if unixTime.MatchString(value) {
		return readUnixTime(value, zone)
	}
	if yearLast.MatchString(value) {
		return moment{}, errDayOrder
	}
	parts := datePart.FindStringSubmatch(value)
	if parts == nil {
		return addTime(moment{}, value, zone)
	}
	day, err := readDay(parts[1])
	if err != nil {
		return moment{}, err
	}
	dated := moment{wall: day, hasDate: true}
	if parts[2] == "" {
		return dated, nil
	}
	return addTime(dated, parts[2], zone)
}

// readUnixTime takes 9 or 10 digits for seconds, and three more for milliseconds: the years 1973 to 2286.
func readUnixTime(value string, zone *time.Location) (moment, error) {
	if packed, err := time.Parse("200601021504", value); err == nil && packed.Year() >= 1900 && packed.Year() < 2100 {
		// 202601061430 is more likely a date without its dashes than an instant in 1976.
		return moment{}, errNotMoment
	}
	seconds, err := strconv.ParseInt(unixTime.FindStringSubmatch(value)[1], 10, 64)
	if err != nil {
		return moment{}, errNotMoment
	}
	return moment{wall: time.Unix(seconds, 0).In(zone), hasDate: true, hasTime: true}, nil
}

var dayLayouts = []string{"2006-1-2", "2006/1/2", "January 2 2006", "Jan 2 2006", "2 January 2006", "2 Jan 2006"}

func readDay(text string) (time.Time, error) {
	text = ordinal.ReplaceAllString(strings.ReplaceAll(text, ",", ""), "$1")
	text, weekday := cutWeekday(text)
	for _, layout := range dayLayouts {
		day, err := time.Parse(layout, text)
		var failure *time.ParseError
		switch {
		case errors.As(err, &failure) && strings.HasSuffix(failure.Message, "out of range"):
			return time.Time{}, errNoSuchDay
		case err != nil:
			continue
		case !strings.HasPrefix(strings.ToLower(day.Weekday().String()), weekday):
			return time.Time{}, errWeekday
		}
		return day, nil
	}
	return time.Time{}, errNotMoment
}

// cutWeekday takes off a leading "tue" or "tuesday". Package time would accept a wrong one.
func cutWeekday(text string) (rest, weekday string) {
	first, rest, _ := strings.Cut(text, " ")
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(first) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), first) {
			return rest, first
		}
	}
	return text, ""
}

// addTime converts to zone only a time with an offset. Any other stays in UTC, where no hour is skipped.
func addTime(to moment, text string, zone *time.Location) (moment, error) {
	parts := timePart.FindStringSubmatch(text)
	if parts == nil {
		return moment{}, errNotMoment
	}
	hours, minutes := parts[1], parts[2]
	half, offset := parts[4], parts[5]
	if minutes == "" && half == "" {
		return moment{}, errNotMoment
	}
	hour, hourExists := hourOfDay(number(hours), half)
	ahead, offsetExists := aheadOfUTC(offset)
	if seconds := parts[3]; !hourExists || !offsetExists || number(minutes) > 59 || number(seconds) > 60 {
		return moment{}, errNoSuchTime
	}
	to.wall = to.wall.Add(time.Duration(hour*60+number(minutes)) * time.Minute)
	to.hasTime = true
	if offset == "" {
		to.eitherHalf = half == "" && len(hours) == 1 && hour > 0
		return to, nil
	}
	if !to.hasDate {
		return moment{}, errLoneOffset
	}
	to.wall = to.wall.Add(-ahead).In(zone)
	return to, nil
}

func hourOfDay(hour int, half string) (int, bool) {
	switch half {
	case "a":
		return hour % 12, hour >= 1 && hour <= 12
	case "p":
		return hour%12 + 12, hour >= 1 && hour <= 12
	}
	return hour, hour <= 23
}

func aheadOfUTC(offset string) (time.Duration, bool) {
	if !strings.ContainsAny(offset, "+-") {
		return 0, true
	}
	hours := number(offset[1:3])
	minutes := number(strings.TrimPrefix(offset[3:], ":"))
	ahead := time.Duration(hours*60+minutes) * time.Minute
	if offset[0] == '-' {
		ahead = -ahead
	}
	return ahead, hours <= 23 && minutes <= 59
}

// number reads digits that a pattern has matched. A part that was left out is 0.
func number(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}
