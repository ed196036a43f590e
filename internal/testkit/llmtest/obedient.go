package llmtest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Obedient returns answers for [Start] that play all three parts of an eval. They know
// no flow, and follow only the text of each request.
//
//   - The agent takes the function whose description shares the longest run of words, two at least,
//     with the caller's last turn. Otherwise it says what its step quotes first, or else the step itself.
//   - The caller says what its persona quotes, in order, and hangs up. Of "a|b" it says each in turn.
//   - The judge looks for the words that the criterion quotes in the agent's lines.
func Obedient() func(Request) Reply {
	var mu sync.Mutex
	uses := map[string]int{}
	return func(r Request) Reply {
		prompt := r.Messages[0].Content
		if _, criterion, found := strings.Cut(prompt, "\n# The criterion\n"); found {
			return judge(r, criterion)
		}
		_, persona, found := strings.Cut(prompt, "\n# The caller\n")
		if !found {
			return agent(r)
		}
		lines, turn := quotesIn(persona), len(r.Messages)/2-1
		if turn >= len(lines) {
			return Say("[hang up]")
		}
		mu.Lock()
		defer mu.Unlock()
		choices := strings.Split(lines[turn], "|")
		uses[lines[turn]]++
		return Say(choices[(uses[lines[turn]]-1)%len(choices)])
	}
}

var quote = regexp.MustCompile(`"([^"]*)"`)

func quotesIn(text string) (quotes []string) {
	for _, match := range quote.FindAllStringSubmatch(text, -1) {
		quotes = append(quotes, match[1])
	}
	return quotes
}

func agent(r Request) Reply {
	best, longest := "", 1
	for _, function := range r.Functions {
		if shared := sharedRun(r.LastUser(), function.Description); shared > longest && r.Messages[len(r.Messages)-1].Role == "user" {
			best, longest = function.Name, shared
		}
	}
	if best == "" && r.Forced {
		best = r.Functions[len(r.Functions)-1].Name
	}
	for _, function := range r.Functions {
		if function.Name == best {
			return Call(best, argumentsFor(function.Parameters, r.LastUser()))
		}
	}
	_, step, _ := strings.Cut(r.Messages[0].Content, "# Current step\n")
	step, _, _ = strings.Cut(step, "\n\n# ")
	step = strings.TrimPrefix(step, "This step's sentence is below. Keep to its purpose.\n")
	return Say(cmp.Or(append(quotesIn(step), strings.TrimPrefix(step, "Say "), "Yes?")...))
}

// argumentsFor gives each text the first of its choices, or else the caller's last word.
func argumentsFor(parameters json.RawMessage, said string) string {
	var schema struct {
		Properties map[string]struct {
			Type any
			Enum []any
		}
	}
	_ = json.Unmarshal(parameters, &schema) // what cannot be read gets no arguments
	arguments := map[string]any{}
	for name, property := range schema.Properties {
		if len(property.Enum) > 0 {
			arguments[name] = property.Enum[0]
		} else if property.Type == "string" {
			arguments[name] = said[strings.LastIndex(said, " ")+1:]
		}
	}
	text, _ := json.Marshal(arguments)
	return string(text)
}

// sharedRun returns the length of the longest run of words that is in both texts.
func sharedRun(a, b string) (longest int) {
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	}
	first, second := words(a), words(b)
	for i := range first {
		for j := range second {
			length := 0
			for i+length < len(first) && j+length < len(second) && first[i+length] == second[j+length] {
				length++
			}
			longest = max(longest, length)
		}
	}
	return longest
}

func judge(r Request, criterion string) Reply {
	lines := strings.Split(strings.TrimSpace(r.LastUser()), "\n")
	wanted := cmp.Or(quotesIn(criterion)...)
	index := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "agent:") && strings.Contains(line, wanted) })
	verdict := map[string]any{"holds": strings.Contains(criterion, "never"), "evidence": lines[len(lines)-1], "reason": "The call ends without it."}
	if index >= 0 {
		verdict = map[string]any{"holds": !strings.Contains(criterion, "never"), "evidence": lines[index], "reason": "The agent says so."}
	}
	text, _ := json.Marshal(verdict)
	return Call("verdict", string(text))
}
