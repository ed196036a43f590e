package spoken

import (
	"strings"
	"testing"
)

func TestList(t *testing.T) {
	for _, c := range []struct{ language, items, and, or string }{
		{"", "", "", ""},
		{"", " Monday | ", "Monday", "Monday"},
		{"", "Monday||Friday", "Monday and Friday", "Monday or Friday"},
		{"en-US", "A|B|C", "A, B, and C", "A, B, or C"},
		{"en-GB", "A|B|C", "A, B and C", "A, B or C"},
		{"de-DE", "A|B|C", "A, B und C", "A, B oder C"},
		{"es-419", "padres|hijos", "padres e hijos", "padres o hijos"},
		{"es-ES", "Ana|Íñigo", "Ana e Íñigo", "Ana o Íñigo"},
		{"es-ES", "agua|hielo", "agua y hielo", "agua o hielo"},
		{"es-ES", "Ana|Óscar", "Ana y Óscar", "Ana u Óscar"},
		{"es-ES", "10:30|11:30", "10:30 y 11:30", "10:30 u 11:30"},
		{"es-ES", "100|110", "100 y 110", "100 o 110"},
		{"cy-GB", "te|afal", "te ac afal", "te neu afal"},
		{"cy-GB", "afal|te", "afal a te", "afal neu te"},
		{"he-IL", "1|2", "1 ו-2", "1 או 2"},
		{"ja-JP", "A|B", "AとB", "AまたはB"},
		{"kk-KZ", "A|B|C", "A, B және C", "A, B не C"},
		{"et-EE", "A|B|C", "A, B, C", "A, B, C"},
	} {
		items := strings.Split(c.items, "|")
		checkSaid(t, c, List(items, false, Locale{Language: c.language}), nil, c.and)
		checkSaid(t, c, List(items, true, Locale{Language: c.language}), nil, c.or)
	}
}
