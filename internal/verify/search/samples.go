package search

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/usage"
)

const (
	samplePhone = "+14155550123"
	errorPrefix = "Error: "
	maxGuesses  = 120
)

// clues are what a flow says about the values that matter to one variable.
type clues struct {
	sample string
	// json is the sample of a variable that paths lead into, or that is a list.
	json    *document.Node
	dialled bool
	// pinned are compared as text, and numbers as numbers.
	pinned  []string
	numbers []*big.Rat
	// guesses may pass or fail the tests that are not exact.
	guesses []string
	parts   []string
	// partners are the clues of the variables that it is tested together with.
	partners []*clues
}

func (c *clues) suggest(sample string) { c.sample = cmp.Or(c.sample, sample) }

func (c *clues) pin(texts ...string) { c.pinned = append(c.pinned, texts...) }

// takeOver makes the samples tell apart all that those of a copy must.
func (c *clues) takeOver(copied *clues) {
	c.suggest(copied.sample)
	c.json = cmp.Or(c.json, copied.json)
	c.pinned = joined(c.pinned, copied.pinned, itself)
	c.guesses = joined(c.guesses, copied.guesses, itself)
	c.parts = joined(c.parts, copied.parts, itself)
	c.numbers = joined(c.numbers, copied.numbers, (*big.Rat).RatString)
}

func (c *clues) tellsApartAllOf(other *clues) bool {
	return len(joined(c.pinned, other.pinned, itself)) == len(c.pinned) && len(joined(c.numbers, other.numbers, (*big.Rat).RatString)) == len(c.numbers)
}

func itself(text string) string { return text }

// joined adds to a list the items that it lacks.
func joined[T any](list, more []T, keyOf func(T) string) []T {
	has := map[string]bool{}
	for _, item := range list {
		has[keyOf(item)] = true
	}
	list = slices.Clip(list)
	for _, item := range more {
		if !has[keyOf(item)] {
			has[keyOf(item)] = true
			list = append(list, item)
		}
	}
	return list
}

func (c *clues) typed(kind string, choices, examples []string) {
	c.pin(choices...)
	switch {
	case kind == "boolean":
		c.pin("true", "false")
		c.suggest("true")
	case len(choices) > 0:
		c.suggest(choices[0])
	case kind == "number" || kind == "integer":
		c.suggest("42")
		c.guesses = append(c.guesses, "42")
	case len(examples) > 0:
		c.suggest(strings.TrimSpace(examples[0]))
	}
}

func (c *clues) schema(property *document.Node) {
	var choices []string
	if enum := property.Get("enum"); enum != nil {
		choices = each(enum.Items, (*document.Node).String)
	}
	kind := property.Get("type").String()
	c.typed(kind, choices, nil)
	c.suggest(map[string]string{"array": "[]", "object": "{}"}[kind])
	if pattern := property.Get("pattern"); pattern != nil {
		c.suggest(schema.Matching(pattern.Text))
	}
}

var plainDecimal = regexp.MustCompile(`^[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})$`)

// decimal reads the numbers whose neighbours can be spelt exactly.
func decimal(text string) *big.Rat {
	text = strings.TrimSpace(text)
	if !plainDecimal.MatchString(text) {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

func spelt(number *big.Rat) string {
	digits, exact := number.FloatPrec()
	if !exact {
		digits = 6
	}
	return number.FloatString(digits)
}

func around(number *big.Rat) []*big.Rat {
	one := big.NewRat(1, 1)
	return []*big.Rat{number, new(big.Rat).Add(number, one), new(big.Rat).Sub(number, one)}
}

// guess adds values that may turn a test either way.
func (c *clues) guess(test *condition.Term) {
	var numbers []*big.Rat
	measured := false
	test.Walk(func(part *condition.Term) {
		switch part.Op {
		case "len":
			measured = true
		case "matches":
			c.guesses = append(c.guesses, schema.Matching(part.Args[1].Text))
		case condition.Text, condition.Number:
			if number := decimal(part.Text); number != nil {
				numbers = append(numbers, number)
			}
			if !strings.Contains(part.Text, "{{") {
				c.guesses = append(c.guesses, part.Text)
				c.parts = append(c.parts, part.Text)
				c.guesses = append(c.guesses, part.Text+" and more", "well, "+part.Text, strings.ToUpper(part.Text))
			}
		}
	})
	numbers = numbers[:min(len(numbers), 4)]
	combined := slices.Clone(numbers)
	for i, a := range numbers {
		for j, b := range numbers {
			if i != j && b.Sign() != 0 {
				combined = append(combined, new(big.Rat).Add(a, b), new(big.Rat).Sub(a, b), new(big.Rat).Mul(a, b), new(big.Rat).Quo(a, b))
			}
		}
	}
	for _, number := range combined {
		for _, near := range each(around(number), spelt) {
			if length, err := strconv.Atoi(near); measured && err == nil && (length > 0 || length == 0 && c.json != nil) && length <= 2000 {
				near = c.ofLength(length)
			}
			c.guesses = append(c.guesses, near)
		}
	}
	c.guesses = append(c.guesses, "1", "2", "0")
}

// values returns the samples, the most natural first and unset last. Those that
// are not pinned cover each number that is compared with, each range between
// and beyond them, and text that is no number.
func (c *clues) values(name string) []value {
	var values []value
	pinned, seen := map[string]bool{}, map[string]bool{}
	for _, text := range c.pinned {
		pinned[text] = true
	}
	add := func(text string) {
		if !seen[text] {
			seen[text] = true
			values = append(values, value{text, true, pinned[text]})
		}
	}
	// A pinned value cannot stand for others, so they get another spelling.
	addClass := func(text, padding string) {
		add(text)
		for pinned[text] {
			if padding == "0" && !strings.Contains(text, ".") {
				text += "."
			}
			text += padding
			add(text)
		}
	}
	if c.json != nil {
		c.suggest(c.json.String())
	}
	if c.sample != "" && (len(c.numbers) == 0 || c.sample != "42") {
		add(c.sample)
	}
	slices.SortFunc(c.numbers, (*big.Rat).Cmp)
	for _, number := range c.numbers {
		for _, near := range around(number) {
			addClass(spelt(near), "0")
		}
	}
	for i := 1; i < len(c.numbers); i++ {
		sum := new(big.Rat).Add(c.numbers[i-1], c.numbers[i])
		addClass(spelt(sum.Quo(sum, big.NewRat(2, 1))), "0")
	}
	prefix := ""
	if name == usage.ToolError {
		prefix = errorPrefix
	}
	if slices.Contains(c.pinned, "success") && slices.Contains(c.pinned, "failure") {
		add("success")
	}
	addClass(prefix+sampleFor(name), "x")
	for _, text := range c.pinned {
		add(text)
	}
	for _, text := range c.allGuesses() {
		add(text)
		if !strings.HasPrefix(text, prefix) {
			add(prefix + text)
		}
	}
	return append(values, value{pinned: true})
}

// allGuesses adds texts that hold several of the parts that tests look for.
func (c *clues) allGuesses() []string {
	guesses := slices.Clone(c.guesses)
	for _, partner := range c.partners {
		guesses = append(guesses, partner.pinned...)
		for _, number := range partner.numbers {
			guesses = append(guesses, each(around(number), spelt)...)
		}
	}
	if len(c.parts) > 0 {
		guesses = append(guesses, strings.Join(c.parts, " "), "z", "")
	}
	for _, first := range c.parts[:min(len(c.parts), 6)] {
		for _, second := range c.parts[:min(len(c.parts), 6)] {
			guesses = append(guesses, first+" "+second)
		}
	}
	seen := map[string]bool{}
	guesses = slices.DeleteFunc(guesses, func(guess string) bool {
		repeated := seen[guess]
		seen[guess] = true
		return repeated
	})
	return guesses[:min(len(guesses), maxGuesses+4*len(c.parts))]
}

var notInSample = regexp.MustCompile(`[^\pL\pN]+`)

func sampleFor(name string) string {
	switch name {
	case usage.LastUserMessage:
		return "Okay."
	case usage.ToolError:
		return sampleFailure
	}
	return "sample-" + notInSample.ReplaceAllString(strings.ToLower(name), "-")
}
