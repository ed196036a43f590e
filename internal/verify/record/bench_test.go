package record_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/callflow/callflow/internal/verify/record"
)

// BenchmarkCall records, and reads and replays, a call with a secret that stays at one node.
func BenchmarkCall(b *testing.B) {
	for _, turns := range []int{20, 200, 2000} {
		c := dial(b, "max_call_duration_ms: 86400000\n"+orders, "shop_token", "tok-123456").reply("Which order?")
		for range turns {
			c.user("I am still looking for it.").reply("Take your time.")
		}
		r, err := record.Parse(c.file.Bytes())
		if err != nil {
			b.Fatal(err)
		}
		inputs := c.replay(nil).Inputs
		b.Run(fmt.Sprint("record/", turns), func(b *testing.B) {
			for b.Loop() {
				if err := record.Write(io.Discard, r.Flow, r.Options, inputs); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(c.file.Len()), "record-bytes")
		})
		b.Run(fmt.Sprint("replay/", turns), func(b *testing.B) {
			for b.Loop() {
				c.replay(nil)
			}
		})
	}
}
