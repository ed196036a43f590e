package main

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
)

// A conversation is the state that the floor and eino keep: the place, the
// variables and what has been said, as a callflow session does.
type conversation struct {
	At        int
	Variables map[string]string
	Said      []string
}

func newConversation() *conversation { return &conversation{Variables: maps.Clone(variables)} }

// hear takes a message, and moves on if it says so.
func (c *conversation) hear(message string) {
	c.Said = append(c.Said, message)
	if strings.Contains(message, "next") {
		c.At = (c.At + 1) % ringSize
	}
}

func (c *conversation) speak(step int) string {
	sentence := "Thank you " + c.Variables["name"] + ", this is step " + strconv.Itoa(step) + "."
	c.Said = append(c.Said, sentence)
	return sentence
}

func floorRoute() job {
	return func() error {
		c := newConversation()
		for ; c.At < routeLength; c.At++ {
			if !passes(c.At, c.Variables) {
				return checkRoute("lost", c.At)
			}
		}
		return checkRoute("done", c.At)
	}
}

func floorTurns(saved bool) job {
	return func() (err error) {
		c := newConversation()
		var stored []byte
		for turn := 0; turn <= turnsInCall; turn++ {
			if turn > 0 && saved {
				c = &conversation{}
				if err := json.Unmarshal(stored, c); err != nil {
					return err
				}
			}
			if turn > 0 {
				c.hear(messages[turn-1])
			}
			if err := checkSentence(turn, c.speak(c.At)); err != nil {
				return err
			}
			if saved {
				stored, err = json.Marshal(c)
				if err != nil {
					return err
				}
			}
		}
		return nil
	}
}
