package eval

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/scenario"
)

const formatVersion = 1

var (
	evalKeys   = slices.Concat(scenario.SharedKeys, []string{"caller", "max_turns", "runs", "min_pass"})
	expectKeys = slices.Concat(scenario.ExpectKeys, []string{"judge"})
)

func (c *Case) read(r *document.Reader, root *document.Node, needsFlow bool) {
	if version := r.Float(root, "version"); version != nil && *version != formatVersion {
		r.Errorf(root.Get("version").Pos, "version", "this callflow reads evals of version %d only", formatVersion)
		return
	}
	if root.Field("caller") == nil && root.HasAny("turns", "nodes") {
		r.Errorf(root.Pos, "not-an-eval", "this is not an eval, which describes a caller; callflow test runs scenarios, and --flow gives a flow")
		return
	}
	r.Unknown(root, evalKeys, r.Errorf)
	r.Unknown(root.Get("expect"), expectKeys, r.Errorf)
	if needsFlow {
		r.Required(root, "flow", "an eval")
	}
	c.persona = r.Required(root, "caller", "an eval")
	c.setting = scenario.ReadShared(r, root)
	for _, mocks := range c.setting.Tools {
		if len(mocks.Calls) > 0 {
			mocks.Calls[len(mocks.Calls)-1].Repeats = true
		}
	}
	c.readCriteria(r, root.Get("expect"), "judge")
	c.maxTurns = count(r, root, "max_turns", defaultTurns, maxTurns)
	c.runs = count(r, root, "runs", 0, MaxRuns)
	if text := r.Text(root, "min_pass"); text != "" {
		var err error
		c.minPass, err = ParsePercent(text)
		if err != nil {
			r.Errorf(root.Get("min_pass").Pos, "bad-value", "min_pass is %q, but %v", text, err)
		}
	}
}

func (c *Case) readCriteria(r *document.Reader, in *document.Node, key string) {
	c.criteria = scenario.ReadTexts(r, in, key)
	if len(c.criteria) > maxCriteria {
		r.Errorf(in.Get(key).Pos, "too-large", "%s has %d entries; the limit is %d", key, len(c.criteria), maxCriteria)
	}
}

func count(r *document.Reader, in *document.Node, key string, fallback, most int) int {
	number := r.Float(in, key)
	if number == nil {
		return fallback
	}
	if *number < 1 || *number > float64(most) || *number != float64(int(*number)) {
		r.Errorf(in.Get(key).Pos, "bad-value", "%s is %s, but must be a whole number from 1 to %d", key, in.Get(key), most)
	}
	return int(*number)
}

// ParsePercent reads a share of the runs, with or without its %. It refuses
// 0.8, whose author means 80% and would get a case that can hardly fail.
func ParsePercent(text string) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	if err != nil || !isPercent(percent) {
		return 0, errPercent
	}
	return percent, nil
}

func isPercent(number float64) bool { return number > 1 && number <= 100 }

var errPercent = errors.New("must be a percentage above 1 and up to 100, such as 80")
