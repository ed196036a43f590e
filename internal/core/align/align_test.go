package align_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/internal/core/align"
	_ "github.com/callflow/callflow/internal/testkit/seedtest"
)

func TestHeard(t *testing.T) {
	// A bar marks where the caller stopped hearing, and in heard where said ends.
	for _, test := range [][2]string{
		{"|Hello.", ""},
		{"|Hello.", " … <break/>"},
		{"Monday, is| that right?", "monday is"},
		{"Let me th|ink.", "let me th"},
		{"Okay.|", "OK."},
		{"One moment.|", "one moment |Let me see"},
		{"|", "|Let me see"},

		{"Thanks. <break time=\"1s\"/> I found your order.\nCancel it?|", "Thanks. I found your order. Cancel it?"},
		{"Thanks. <break time=\"1s\"/> I found your order.|\nCancel it?", "Thanks. I found your order."},
		{"<speak>Thanks.| <break time=\"1s\"/> Found it.</speak>", "Thanks. <break ti"},
		{"<speak>Found <emphasis level=\"strong\">it</emphasis>.</speak>|", "Found it"},
		{"**Done.** See [our terms](https://example.com/terms-of-sale).\nAgreed?|", "Done. See our terms. Agreed?"},
		{"[sighs] All right. [laughs]|\nNext?", "All right."},
		{"AT&amp;T it is.|", "AT and T it is"},
		{"If a < b then| c > d.", "if a less than b then"},

		{"Transferring you to 24/7| support.", "Transferring you to twenty four seven"},
		{"Transferring you to 24/|7 support.", "Transferring you to twenty four"},
		{"Transferring you to 24/7 support.|", "Transferring you to twenty-four seven support"},
		{"It is twenty four| hours.", "It is 24"},
		{"You owe $1,250.75.|\nPay now?", "You owe one thousand two hundred and fifty dollars and seventy five cents"},
		{"You owe $1,250.75.|", "You owe one thousand two hundred and fifty dollars and seventy five cents"},
		{"You owe $1,|250.75.", "You owe one thousand"},
		{"Shall I charge 500| dollars?", "Shall I charge five hundred"},
		{"It is on 2026-01-06.|", "It is on January sixth, twenty twenty-six."},
		{"It is on 2026-01-06.|\nBook it?", "It is on the sixth of January twenty twenty-six."},
		{"Come on the 6th.|", "Come on the sixth"},
		{"Come at 14:00.|", "Come at two p.m."},
		{"Your code is KXR42.|\nGot it?", "Your code is K X R four two"},
		{"Son 1250 euros.|\n¿Lo cancelo?", "Son mil doscientos cincuenta euros"},
		{"Son 1250.|\n¿Lo cancelo?", "Son mil doscientos cincuenta"},
		{"Son 1250.\n¿Lo cancelo?|", "Son mil doscientos cincuenta lo cancelo"},

		{"Thanks. <break time=\"1s\"/> **Done.** [laughs]|", "Thanks. Done."},
		{"$1,250.75 on 2026-01-06|", "one thousand two hundred fifty dollars and seventy five cents on January sixth twenty twenty six"},
		{"Dr. Lee, code KXR|", "Doctor Leigh, code K X R"},
		{"Dr. Lee is at Main St.|\nBook it?", "Doctor Leigh is at Main Street"},
		{"I found your order.\nCancel it?|", "I fond you order council it"},
		{"Write to us by e-mail etc.|\nAll right?", "write to us by email et cetera and so on"},
		{"We can not do that| today.", "we cannot uh do that"},

		{"ご注文は3点です。|\nキャンセルしますか？", "ご注文は三点です"},
		{"ご注文は3点です。\nキャンセル|しますか？", "ご注文は 三点 です きゃんせる"},
		{"一共２４元。|\n要付款吗？", "一共二十四元"},
		{"สวัสดีค่ะ| ยินดีต้อนรับ", "สวัสดี ค่ะ"},
	} {
		wantPrefix, unheard, _ := strings.Cut(test[0], "|")
		start, wantBeyond, _ := strings.Cut(test[1], "|")
		if prefix, beyond := align.Heard(wantPrefix+unheard, start+wantBeyond); prefix != wantPrefix || beyond != wantBeyond {
			t.Errorf("%q heard as %q: got %q and %q beyond it", test[0], test[1], prefix, beyond)
		}
	}
}

// Each is written one way, and comes back from a platform in another.
var renderings = [][2]string{
	{"24/7", "twenty four seven"}, {"$19.99", "nineteen dollars and ninety nine cents"}, {"2026-03-14", "March fourteenth twenty twenty six"},
	{"9:30", "nine thirty"}, {"75%", "seventy five percent"}, {"eighteen", "18"}, {`<break time="300ms"/>`, ""}, {"[pause]", ""},
	{"**urgent**", "urgent"}, {"e-mail", "email"}, {"Dr.", "doctor"}, {"receipt", "reseat"}, {"QZ", "Q Z"}, {"予約", "予 約"}, {"R&D", "R and D"},
	{"", "uh"}, {"just", ""},
}

var vocabulary = strings.Fields("your order will arrive at home with the driver shall I cancel it for you today thanks")

func TestTheCutIsFoundHoweverTheWordsAreRendered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var said, heard []string
		var cuts [][2]int
		for range rapid.IntRange(1, 60).Draw(t, "phrases") {
			rendering := rapid.SampledFrom(renderings).Draw(t, "rendering")
			words := strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(vocabulary), 2, 4, rapid.ID).Draw(t, "words"), " ")
			said = append(said, rendering[0]+" "+words+rapid.SampledFrom([]string{"", ",", "?"}).Draw(t, "mark"))
			heard = append(heard, strings.ToUpper(rendering[1]+" "+words))
			cuts = append(cuts, [2]int{len(strings.Join(said, "\n")), len(strings.Join(heard, " "))})
		}
		cut, text := rapid.SampledFrom(cuts).Draw(t, "cut"), strings.Join(said, "\n")
		if prefix, beyond := align.Heard(text, strings.Join(heard, " ")[:cut[1]]); prefix != text[:cut[0]] || beyond != "" {
			t.Fatalf("got %q and %q beyond it, want %q", prefix, beyond, text[:cut[0]])
		}
	})
}

func TestAnyTwoTextsGiveAPrefixThatIsStable(t *testing.T) {
	pieces := strings.Split("a|b|the|twelve|0|7|٣|hundred|pm|日|ก|ั|İ| | |\n|.|<|>|<b>|[|]|](x)|&", "|")
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			said, heard := text.Draw(t, "said"), text.Draw(t, "heard")
			prefix, beyond := align.Heard(said, heard)
			if !strings.HasPrefix(said, prefix) || !utf8.ValidString(prefix) || !strings.Contains(heard, beyond) || beyond != "" && prefix != said {
				t.Fatalf("got %q and %q beyond it", prefix, beyond)
			}
			if whole, _ := align.Heard(said, said); align.HasWords(said) && whole != said {
				t.Fatalf("all of it was heard, and got %q", whole)
			}
		}
	})
}

func TestLongTextsAreAligned(t *testing.T) {
	said := strings.Repeat("Item 12 is ready. ", 1000)
	if prefix, _ := align.Heard(said+said, strings.Repeat("item twelve is ready ", 1000)); prefix != strings.TrimSpace(said) {
		t.Errorf("%d bytes were heard, want %d", len(prefix), len(said)-1)
	}
	for _, filler := range []string{"a ", "<a ", "[", "7", "日"} {
		huge := strings.Repeat(filler, 100_000)
		if prefix, _ := align.Heard("Hello. "+huge, "hello "+huge); prefix != "Hello. "+huge {
			t.Errorf("of a flood of %q, %d bytes were heard", filler, len(prefix))
		}
	}
}
