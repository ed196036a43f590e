package align

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// reach is how far from its best guess the search looks, which keeps its time linear.
	reach = 48
	// maxParts is how many words may make up one of the other side, as in a spelled code.
	maxParts = 12
	// maxSimilarBytes is the longest word that is compared letter by letter.
	maxSimilarBytes = 24
)

// What each move adds to the score of a path.
const (
	scoreSame      = 10
	scoreSimilar   = 6
	scoreSameDigit = 3 // there are only ten
	scoreMistaken  = -2
	scoreMissing   = -4
	scoreDigit     = -1 // a digit that is missing, or one more word for a digit
	unreachable    = math.MinInt32 / 2
)

// A path is the best way to account for some heard words by some said ones.
type path struct {
	score int
	// recognised counts the said words up to the last that was found again.
	recognised int
	// used counts the heard words, but for those that came after all the said ones.
	used int
}

// A row holds, for one count of heard words, the paths for the counts of said words from first on.
type row struct {
	first int
	paths []path
}

func (r *row) at(said int) path {
	if said < r.first || said >= r.first+len(r.paths) {
		return path{score: unreachable}
	}
	return r.paths[said-r.first]
}

// best prefers the fewest said words.
func (r *row) best() int {
	best := 0
	for i, p := range r.paths {
		if p.score > r.paths[best].score {
			best = i
		}
	}
	return r.first + best
}

// A table holds the latest rows of an alignment of all the heard words with a prefix of the said ones.
type table struct {
	said, heard []word
	rows        [maxParts + 1]row
}

func (t *table) row(heard int) *row { return &t.rows[heard%len(t.rows)] }

// bestPath returns how many of the said words account best for the heard ones.
func bestPath(said, heard []word) (int, path) {
	t := &table{said: said, heard: heard}
	end := 0
	for h := 0; h <= len(heard); h++ {
		current := t.row(h)
		current.first = max(0, end-reach)
		current.paths = current.paths[:0]
		for s := current.first; s <= min(len(said), end+reach); s++ {
			current.paths = append(current.paths, t.extend(s, h))
		}
		end = current.best()
	}
	return end, t.row(len(heard)).at(end)
}

// extend returns the best path over s said words and h heard ones.
func (t *table) extend(s, h int) path {
	if s == 0 && h == 0 {
		return path{}
	}
	best := path{score: unreachable}
	try := func(saidBack, heardBack, score int, recognised bool) {
		next := t.row(h - heardBack).at(s - saidBack)
		next.score += score
		if recognised {
			next.recognised = s
		}
		if saidBack > 0 || s < len(t.said) || next.used == h-1 && t.heard[h-1].inNumber() && endsInNumber(t.said) {
			next.used = h
		}
		if next.score > best.score {
			best = next
		}
	}
	if s > 0 && h > 0 {
		score := compare(t.said[s-1], t.heard[h-1])
		try(1, 1, score, score >= 0)
		if parts := partsOf(t.said[s-1], t.heard[:h]); parts > 1 {
			try(1, parts, scoreSame*parts, true)
		}
		if parts := partsOf(t.heard[h-1], t.said[:s]); parts > 1 {
			try(parts, 1, scoreSame, true)
		}
	}
	if s > 0 {
		try(1, 0, missing(t.said[s-1]), false)
	}
	if h > 0 {
		try(0, 1, t.extra(s, t.heard[h-1]), false)
	}
	return best
}

func compare(said, heard word) int {
	switch {
	case said.text == heard.text && said.inNumber():
		return scoreSameDigit
	case said.text == heard.text:
		return scoreSame
	case said.class == numeral:
		return 0
	case similar(said.text, heard.text):
		return scoreSimilar
	default:
		return scoreMistaken
	}
}

// missing scores a word that only one side has.
func missing(w word) int {
	switch {
	case w.class == padding || w.class == cue:
		return 0
	case w.isDigit():
		return scoreDigit
	default:
		return scoreMissing
	}
}

// extra scores a heard word that comes after s said ones, and stands for none.
func (t *table) extra(s int, heard word) int {
	switch {
	case s == len(t.said):
		return max(missing(heard), scoreMistaken)
	case t.said[s].class == numeral:
		return max(missing(heard), scoreDigit)
	default:
		return missing(heard)
	}
}

// partsOf returns how many of the last words spell whole, or 0.
func partsOf(whole word, words []word) int {
	rest := whole.text
	for count := 1; count <= min(maxParts, len(words)); count++ {
		var found bool
		rest, found = strings.CutSuffix(rest, words[len(words)-count].text)
		if !found {
			break
		}
		if rest == "" {
			return count
		}
	}
	return 0
}

// similar reports whether one word may be the other misheard, cut short or abbreviated.
func similar(short, long string) bool {
	if len(short) > len(long) {
		short, long = long, short
	}
	switch {
	case len(short) < 2 || len(long) > maxSimilarBytes:
		return false
	case abbreviates(short, long):
		return true
	default:
		allowed := len([]rune(long)) / 3
		return allowed > 0 && levenshtein.ComputeDistance(short, long) <= allowed
	}
}

// abbreviates reports whether short is long's first letter and some of its others.
func abbreviates(short, long string) bool {
	for offset, r := range short {
		before, after, found := strings.Cut(long, string(r))
		if !found || offset == 0 && before != "" {
			return false
		}
		long = after
	}
	return true
}
