package diff

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/internal/testkit"
	_ "github.com/callflow/callflow/internal/testkit/seedtest"
)

func TestBothTextsCanBePutTogether(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"pay", "now", "é", "请", "付", " ", " ", "\n", "\t"}), 0, 300)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(words.Draw(t, "before"), ""), strings.Join(words.Draw(t, "after"), "")
		texts := map[fate]string{}
		for _, piece := range compareWords(before, after) {
			for _, side := range []fate{removed, added} {
				if piece.fate == kept || piece.fate == side {
					texts[side] += piece.text
				}
			}
		}
		if texts[removed] != before || texts[added] != after {
			t.Fatalf("got %q and %q", texts[removed], texts[added])
		}
	})
}

func TestWords(t *testing.T) {
	far := strings.Repeat("la ", 40)
	for _, test := range [][3]string{
		{"Never give a refund today.", "Always offer a refund today.", "[-Never give-]{+Always offer+} a refund today."},
		{"请付一百元", "请付两百元", "请付[-一-]{+两+}百元"},
		{"Say the whole legal notice aloud, and wait.", "Say hi", "[-Say the whole legal notice aloud, and wait.-]{+Say hi+}"},
		{far + "yes " + far + "up", far + "no " + far + "down", "… " + far[:24] + "[-yes-]{+no+} " + far[:24] + "… " + far[:24] + "[-up-]{+down+}"},
	} {
		testkit.Equal(t, marked(elide(compareWords(test[0], test[1])), plainMarks, strings.Clone), test[2])
	}
}

func TestManyEditsStayApart(t *testing.T) {
	const edits = 300
	for _, separator := range []string{"\n", "\nAn untouched line.\n", " "} {
		var before, after strings.Builder
		for i := range edits {
			fmt.Fprintf(&before, "Rule %d is to be kind today.%s", i, separator)
			fmt.Fprintf(&after, "Rule %d is to be brief today.%s", i, separator)
		}
		shown := marked(compareWords(before.String(), after.String()), plainMarks, strings.Clone)
		testkit.Equal(t, strings.Count(shown, "[-kind-]{+brief+}"), edits)
	}
}

func TestACharacterThatCannotBeSeenIsSpeltOut(t *testing.T) {
	report := Report{Changes: changesBetween(t, edited(t), edited(t, "the order", "the\u00a0order"))}
	testkit.Contains(t, report.Text(false), `Ask for [-the order.-]{+the\u00a0order.+}`)
}
