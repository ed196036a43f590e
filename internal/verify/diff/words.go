package diff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A fate is what became of a piece of text.
type fate int

const (
	kept fate = iota
	removed
	added
)

type span struct {
	fate fate
	text string
}

// contextWords is how much of the unchanged text is shown on each side of a change.
const contextWords = 8

// token is a word or the space after one. Scripts without spaces go by character.
var token = regexp.MustCompile(`\s+|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+`)

// compareWords returns spans from which both texts can be put together. Lines
// are compared first, so that many edits in a long prompt stay apart.
func compareWords(before, after string) []span {
	oldLines, newLines := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	var spans []span
	done := 0
	for _, hunk := range hunksOf(oldLines, newLines) {
		spans = appendSpan(spans, kept, strings.Join(oldLines[done:hunk.Start], ""))
		for _, piece := range compareLines(strings.Join(oldLines[hunk.Start:hunk.End], ""), strings.Join(newLines[hunk.ReplStart:hunk.ReplEnd], "")) {
			spans = appendSpan(spans, piece.fate, piece.text)
		}
		done = hunk.End
	}
	return appendSpan(spans, kept, strings.Join(oldLines[done:], ""))
}

func compareLines(before, after string) []span {
	oldTokens, newTokens := token.FindAllString(before, -1), token.FindAllString(after, -1)
	var spans []span
	done, common := 0, 0
	keep := func(end int) {
		same := strings.Join(oldTokens[done:end], "")
		spans = appendSpan(spans, kept, same)
		common += len(same)
	}
	for _, hunk := range joinAcrossSpaces(hunksOf(oldTokens, newTokens), oldTokens) {
		keep(hunk.Start)
		spans = appendSpan(spans, removed, strings.Join(oldTokens[hunk.Start:hunk.End], ""))
		spans = appendSpan(spans, added, strings.Join(newTokens[hunk.ReplStart:hunk.ReplEnd], ""))
		done = hunk.End
	}
	keep(len(oldTokens))
	// A text that was written anew shares a few words with the old one by chance.
	const leastShared = 5 // one part in so many
	onlyGrewOrShrank := common == min(len(before), len(after))
	if common*leastShared < max(len(before), len(after)) && !onlyGrewOrShrank {
		return []span{{removed, before}, {added, after}}
	}
	return spans
}

// hunksOf returns where two lists differ. Package lcs looks only so far from
// each end, and leaves the middle as one hunk, so each hunk is compared again.
func hunksOf(before, after []string) (hunks []lcs.Diff) {
	var refine func(whole lcs.Diff)
	refine = func(whole lcs.Diff) {
		for _, inner := range lcs.DiffLines(before[whole.Start:whole.End], after[whole.ReplStart:whole.ReplEnd]) {
			hunk := lcs.Diff{
				Start: whole.Start + inner.Start, End: whole.Start + inner.End,
				ReplStart: whole.ReplStart + inner.ReplStart, ReplEnd: whole.ReplStart + inner.ReplEnd,
			}
			if hunk == whole || hunk.Start == hunk.End || hunk.ReplStart == hunk.ReplEnd {
				hunks = append(hunks, hunk)
			} else {
				refine(hunk)
			}
		}
	}
	refine(lcs.Diff{End: len(before), ReplEnd: len(after)})
	return hunks
}

// joinAcrossSpaces makes one change of the words of a phrase.
func joinAcrossSpaces(hunks []lcs.Diff, tokens []string) (joined []lcs.Diff) {
	for _, hunk := range hunks {
		last := len(joined) - 1
		if last >= 0 && strings.TrimSpace(strings.Join(tokens[joined[last].End:hunk.Start], "")) == "" {
			joined[last].End, joined[last].ReplEnd = hunk.End, hunk.ReplEnd
		} else {
			joined = append(joined, hunk)
		}
	}
	return joined
}

func appendSpan(spans []span, of fate, text string) []span {
	last := len(spans) - 1
	switch {
	case text == "":
	case last >= 0 && spans[last].fate == of:
		spans[last].text += text
	default:
		spans = append(spans, span{of, text})
	}
	return spans
}

// elide shortens the unchanged text to the words near a change.
func elide(spans []span) []span {
	const keptTokens = 2 * contextWords
	for i, piece := range spans {
		if piece.fate != kept {
			continue
		}
		tokens := token.FindAllString(piece.text, -1)
		head, tail := keptTokens, keptTokens
		if i == 0 {
			head = 0
		}
		if i == len(spans)-1 && i > 0 {
			tail = 0
		}
		if len(tokens) <= head+tail+contextWords {
			continue
		}
		start, end := strings.Join(tokens[:head], ""), strings.Join(tokens[len(tokens)-tail:], "")
		spans[i].text = strings.TrimRight(start, " \t\n") + " … " + strings.TrimLeft(end, " \t\n")
		if head == 0 {
			spans[i].text = spans[i].text[len(" "):]
		} else if tail == 0 {
			spans[i].text = strings.TrimSuffix(spans[i].text, " ")
		}
	}
	return spans
}
