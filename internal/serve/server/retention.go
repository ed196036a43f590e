package server

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Day is the unit of a [Retention] beyond Go's own.
const Day = 24 * time.Hour

const longestRetention = 100 * 365 * Day

// A Retention is a flag for how long something is kept: a number of days, as in 30d, or a Go duration.
type Retention time.Duration

// Type implements pflag.Value.
func (*Retention) Type() string { return "duration" }

func (r *Retention) String() string {
	if length := time.Duration(*r); length%Day != 0 {
		return length.String()
	}
	return strconv.Itoa(int(time.Duration(*r)/Day)) + "d"
}

// Set implements pflag.Value.
func (r *Retention) Set(text string) error {
	length, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		length = time.Duration(days) * Day
	}
	if err != nil || length < 0 || length > longestRetention {
		return errors.New("want a length of time such as 30d or 12h, of at most 100 years")
	}
	*r = Retention(length)
	return nil
}
