package spoken

import "testing"

func TestDigits(t *testing.T) {
	for value, want := range map[string]string{
		"":                  "",
		"0427":              "0 4 2 7",
		"+1 (415) 555-0123": "+ 1, 4 1 5, 5 5 5, 0 1 2 3",
		"(415) 555–0123\n":  "4 1 5, 5 5 5, 0 1 2 3",
		"415.555.0123":      "4 1 5, 5 5 5, 0 1 2 3",
		"A-1042":            "A, 1 0 4 2",
		"ord_7b":            "O R D, 7 B",
		"*67#":              "* 6 7 #",
		"-12.5":             "- 1 2 . 5",
		"\u202a٠٤٢\u202c":   "٠ ٤ ٢",
	} {
		checkSaid(t, value, Digits(value), nil, want)
	}
}

func TestSpell(t *testing.T) {
	for value, want := range map[string]string{
		" ":                   "",
		"Ng":                  "N G",
		" Al  O'Day-Li ":      "A L, O ' D A Y - L I",
		"Ng, Jo":              "N G, J O",
		"j.ng_1@x.io":         "J . N G _ 1 @ X . I O",
		"Zoe\u0308":           "Z O E\u0308",
		"Weiß":                "W E I ß",
		"Юля":                 "Ю Л Я",
		"ნინო":                "ნ ი ნ ო",
		"सीता":                "सी ता",
		"山田":                  "山 田",
		"\u1100\u1175\u11b7민": "\u1100\u1175\u11b7 민",
		"a\xff\x00b":          "A B",
	} {
		checkSaid(t, value, Spell(value), nil, want)
	}
}
