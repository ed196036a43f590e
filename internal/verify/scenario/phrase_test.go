package scenario

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnyRunOfALinesWordsIsAPhraseOfIt(t *testing.T) {
	words := strings.Fields("it’s İstanbul straße $250 25 1.5 ﬁne 来电 a aa A. — {{x}} é e\u0301")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var line []string
		for range 1 + random.IntN(8) {
			line = append(line, words[random.IntN(len(words))])
		}
		from := random.IntN(len(line))
		phrase := strings.Join(line[from:from+1+random.IntN(len(line)-from)], "\n ")
		text := strings.Join(line, " ")
		if !HasPhrase(text, phrase) || HasPhrase(text, phrase+" absent") {
			t.Fatalf("%q in %q", phrase, text)
		}
	}
}
