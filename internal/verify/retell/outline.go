package retell

import (
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/interpreter"
)

// An Outline is what a log says of its call beside the path. What it does not say is zero.
type Outline struct {
	Started, Ended time.Time
	Reason         string
	// Waits are the times from the end of the caller's words to the agent's first.
	Waits    []time.Duration
	Analysis *interpreter.Analysis
}

// Outline leaves out any value that has another type than Retell gives it.
func (l *Log) Outline() Outline {
	c := &l.call
	outline := Outline{Started: moment(c.Start), Ended: moment(gjson.ParseBytes(c.End).Num), Reason: string(c.Reason)}
	for _, wait := range gjson.GetBytes(c.Latency, "e2e.values").Array() {
		if wait.Num > 0 && wait.Num < float64(time.Hour.Milliseconds()) {
			outline.Waits = append(outline.Waits, time.Duration(wait.Num)*time.Millisecond)
		}
	}
	if json.Unmarshal(c.Analysis, &outline.Analysis) != nil {
		outline.Analysis = nil
	}
	return outline
}

func moment(milliseconds float64) time.Time {
	const year9999 = 2.5e14
	if milliseconds <= 0 || milliseconds > year9999 {
		return time.Time{}
	}
	return time.UnixMilli(int64(milliseconds))
}
