// Package spell finds the name that a misspelt one was meant to be.
package spell

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestName = 200

// Nearest returns the candidate closest to word, or "" if none is close.
func Nearest(word string, candidates []string) string {
	if len(word) > longestName {
		return ""
	}
	best, limit := "", min(len(word)/3+1, 5)
	if len(word) >= 4 {
		limit = max(limit, 2) // two swapped letters
	}
	folded := strings.ToLower(word)
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); gap > limit || -gap > limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(folded, strings.ToLower(candidate)); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}

// Hint returns `; did you mean "NAME"?`, or "" if no candidate is close.
func Hint(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
