package demoserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Every weekday has these slots. A slot's id is its date, a T and its time.
var slotTimes = []string{"09:00", "11:30", "15:00"}

type slotQuery struct {
	Date string `json:"date" jsonschema:"The day, as YYYY-MM-DD"`
}

type slot struct {
	SlotID string `json:"slot_id"`
	Time   string `json:"time"`
}

type freeSlots struct {
	Date  string `json:"date"`
	Count int    `json:"count"`
	Slots []slot `json:"slots"`
}

type bookingRequest struct {
	SlotID string `json:"slot_id" jsonschema:"A slot_id from find_slots"`
	Name   string `json:"name" jsonschema:"Whom the appointment is for"`
}

type booking struct {
	Confirmation string `json:"confirmation"`
	Date         string `json:"date"`
	Time         string `json:"time"`
	Name         string `json:"name"`
}

func (s *shop) findSlots(_ context.Context, in slotQuery) (freeSlots, error) {
	times, err := timesOn(in.Date)
	if err != nil {
		return freeSlots{}, err
	}
	free := []slot{}
	for _, at := range times {
		if id := in.Date + "T" + at; !s.booked[id] {
			free = append(free, slot{SlotID: id, Time: at})
		}
	}
	return freeSlots{Date: in.Date, Count: len(free), Slots: free}, nil
}

func (s *shop) bookAppointment(_ context.Context, in bookingRequest) (booking, error) {
	date, at, _ := strings.Cut(in.SlotID, "T")
	times, err := timesOn(date)
	switch {
	case err != nil || !slices.Contains(times, at):
		return booking{}, fmt.Errorf("slot %s does not exist", in.SlotID)
	case strings.TrimSpace(in.Name) == "":
		return booking{}, errors.New("a name is required")
	case s.booked[in.SlotID]:
		return booking{}, fmt.Errorf("slot %s is already booked", in.SlotID)
	}
	s.booked[in.SlotID] = true
	return booking{Confirmation: fmt.Sprintf("APT-%d", 1000+len(s.booked)), Date: date, Time: at, Name: in.Name}, nil
}

func timesOn(date string) ([]string, error) {
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return nil, fmt.Errorf("%q is not a date of the form YYYY-MM-DD", date)
	}
	if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		return nil, nil
	}
	return slotTimes, nil
}
