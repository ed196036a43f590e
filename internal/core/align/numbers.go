package align

import (
	"strconv"
	"strings"
	"unicode"
)

// Numbers are compared by their digits other than zero, which "1,250", "twelve
// fifty" and "one thousand two hundred and fifty" have in common.

var numberWords = func() map[string]string {
	digits := map[string]string{"zero": "0", "零": "0", "〇": "0"}
	for _, series := range []string{
		"one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
		"first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth",
		"ten twenty thirty forty fifty sixty seventy eighty ninety",
		"tenth twentieth thirtieth",
		"january february march april may june july august september october november december",
		"一 二 三 四 五 六 七 八 九 十",
	} {
		for i, name := range strings.Fields(series) {
			digits[name] = strings.TrimSuffix(strconv.Itoa(i+1), "0")
		}
	}
	delete(digits, "十") // it is a digit only at the start of a number
	return digits
}()

var (
	// clockWords end a time of day, whose digits differ on the two clocks.
	clockWords   = setOf("am pm m clock")
	paddingWords = setOf(`am pm a p m o clock oh hundred thousand million billion point dot dash slash and of the st nd rd th
		dollar dollars cent cents euro euros pound pounds pence percent degrees 十 百 千 万`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// finishNumber moves an end that lies inside a written number past it, if the
// heard words hold all of it. Speech puts the parts of a date in another order.
func finishNumber(text string, said, heard []word, end int) int {
	joined := func(i int) bool {
		return i > 0 && i < len(said) && said[i-1].inNumber() && said[i].inNumber() &&
			!strings.ContainsFunc(text[said[i-1].start:said[i].end], unicode.IsSpace)
	}
	first, last := end-1, end
	for joined(first) {
		first--
	}
	for joined(last) {
		last++
	}
	if last == end {
		return end
	}
	from := len(heard)
	for from > 0 && heard[from-1].inNumber() {
		from--
	}
	inOtherWords := from == len(heard)
	if inOtherWords || clockWords[heard[len(heard)-1].text] || countDigits(heard[from:]) >= countDigits(said[first:last]) {
		return last
	}
	return end
}

func countDigits(words []word) (count int) {
	for _, w := range words {
		if w.isDigit() && w.text != "0" {
			count++
		}
	}
	return count
}
