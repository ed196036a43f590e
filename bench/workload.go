package main

import (
	"fmt"
	"strconv"
)

const (
	routeLength = 100
	ringSize    = 10
	turnsInCall = 10
)

// variables are what every call starts with.
var variables = map[string]string{"name": "Ada", "tier": "gold", "total": "120"}

// messages are the caller's turns. One that contains "next" moves the call on.
var messages = [turnsInCall]string{
	"next please", "next one", "on to the next", "next", "yes, next", "next step", "the next", "ok next", "next again", "last next",
}

// A job runs one whole call, and returns an error unless its result is right.
type job func() error

// A workload is one job, written three ways.
type workload struct {
	name string
	// units is what the time of a job is divided by: its nodes or its turns.
	units                 int
	callflow, eino, floor job
}

func workloads() []workload {
	return []workload{
		{"route", routeLength, callflowRoute(equationEdge), einoRoute(), floorRoute()},
		{"route_when", routeLength, callflowRoute(whenEdge), einoRoute(), floorRoute()},
		{"turn", turnsInCall, callflowTurns(false), einoTurns(), floorTurns(false)},
		{"saved_turn", turnsInCall, callflowTurns(true), einoSavedTurns(), floorTurns(true)},
	}
}

// passes is the test of a route's node, in Go. Nodes compare text and numbers in turn.
func passes(node int, variables map[string]string) bool {
	if node%2 == 0 {
		return variables["tier"] == "gold"
	}
	total, err := strconv.ParseFloat(variables["total"], 64)
	return err == nil && total > 100
}

func checkRoute(end string, visited int) error {
	if end != "done" || visited != routeLength {
		return fmt.Errorf("the route ended at %q after %d nodes", end, visited)
	}
	return nil
}

var sentences = func() (all [ringSize]string) {
	for i := range all {
		all[i] = fmt.Sprintf("Thank you Ada, this is step %d.", i)
	}
	return all
}()

// checkSentence checks what was said after a number of turns.
func checkSentence(turns int, said string) error {
	if want := sentences[turns%ringSize]; said != want {
		return fmt.Errorf("after %d turns the agent said %q, want %q", turns, said, want)
	}
	return nil
}

func nodeID(index int) string { return "n" + strconv.Itoa(index) }

// must is for setting a job up, where an error is a fault in this program.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
