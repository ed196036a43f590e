package spoken

type clockStyle struct {
	pattern string
	// onTheHour is the pattern when there are no minutes, if the language has a shorter one.
	onTheHour string
	// periods are the parts of the day, in order. Without them the clock has 24 hours.
	periods []period
}

type period struct {
	fromHour int
	name     string
}

var (
	withColon = clockStyle{pattern: "{h}:{mm}"}
	withPoint = clockStyle{pattern: "{h}.{mm}"}
)

// clockStyles starts from CLDR, which is made for screens, and departs from it where speech does:
// no hour has a leading zero, Britain has 12 hours, German has its "Uhr", and Hindi has no "pm".
var clockStyles = map[string]clockStyle{
	"af":       withColon,
	"ar":       {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "صباحًا"}, {12, "مساءً"}}},
	"az":       withColon,
	"bg":       withColon,
	"bs":       withColon,
	"ca":       withColon,
	"cs":       withColon,
	"cy":       withColon,
	"da":       withPoint,
	"de":       {pattern: "{h}:{mm} Uhr", onTheHour: "{h} Uhr"},
	"el":       {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "π.μ."}, {12, "μ.μ."}}},
	"en":       {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "AM"}, {12, "PM"}}},
	"en-001":   {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "am"}, {12, "pm"}}},
	"en-CA":    {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "a.m."}, {12, "p.m."}}},
	"es":       withColon,
	"es-419":   {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "a.m."}, {12, "p.m."}}},
	"fa":       withColon,
	"fi":       withPoint,
	"fil":      {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "ng umaga"}, {12, "ng hapon"}, {18, "ng gabi"}}},
	"fr":       {pattern: "{h} h {mm}", onTheHour: "{h} h"},
	"gl":       withColon,
	"he":       withColon,
	"hi":       {pattern: "{period} {h}:{mm} बजे", onTheHour: "{period} {h} बजे", periods: []period{{0, "रात"}, {4, "सुबह"}, {12, "दोपहर"}, {16, "शाम"}, {20, "रात"}}},
	"hr":       withColon,
	"hu":       withColon,
	"hy":       withColon,
	"id":       withPoint,
	"is":       withColon,
	"it":       withColon,
	"ja":       {pattern: "{h}時{m}分", onTheHour: "{h}時"},
	"kk":       withColon,
	"kn":       {pattern: "{period} {h}:{mm}", periods: []period{{0, "ರಾತ್ರಿ"}, {6, "ಬೆಳಗ್ಗೆ"}, {12, "ಮಧ್ಯಾಹ್ನ"}, {18, "ಸಂಜೆ"}, {21, "ರಾತ್ರಿ"}}},
	"ko":       {pattern: "{period} {h}시 {m}분", onTheHour: "{period} {h}시", periods: []period{{0, "오전"}, {12, "오후"}}},
	"lt":       withColon,
	"lv":       withColon,
	"mk":       withColon,
	"mr":       {pattern: "{period} {h}:{mm} वाजता", onTheHour: "{period} {h} वाजता", periods: []period{{0, "रात्री"}, {4, "पहाटे"}, {6, "सकाळी"}, {12, "दुपारी"}, {16, "संध्याकाळी"}, {21, "रात्री"}}},
	"ms":       {pattern: "{h}:{mm} {period}", onTheHour: "{h} {period}", periods: []period{{0, "tengah malam"}, {1, "pagi"}, {12, "tengah hari"}, {14, "petang"}, {19, "malam"}}},
	"ne":       withColon,
	"nl":       {pattern: "{h}:{mm} uur", onTheHour: "{h} uur"},
	"no":       withColon,
	"pl":       withColon,
	"pt":       withColon,
	"ro":       withColon,
	"ru":       withColon,
	"sk":       withColon,
	"sl":       withColon,
	"sr":       withColon,
	"sr-Latn":  withColon,
	"sv":       withColon,
	"sw":       withColon,
	"ta":       {pattern: "{period} {h}:{mm}", periods: []period{{0, "இரவு"}, {3, "அதிகாலை"}, {5, "காலை"}, {12, "மதியம்"}, {16, "மாலை"}, {21, "இரவு"}}},
	"th":       {pattern: "{h}:{mm} น."},
	"tr":       withColon,
	"uk":       withColon,
	"ur":       {pattern: "{period} {h}:{mm} بجے", onTheHour: "{period} {h} بجے", periods: []period{{0, "رات"}, {4, "صبح"}, {12, "دوپہر"}, {16, "سہ پہر"}, {18, "شام"}, {20, "رات"}}},
	"vi":       withColon,
	"yue":      {pattern: "{h}點{mm}分", onTheHour: "{h}點"},
	"yue-Hans": {pattern: "{h}点{mm}分", onTheHour: "{h}点"},
	"zh":       {pattern: "{h}点{mm}分", onTheHour: "{h}点"},
	"zh-Hant":  {pattern: "{h}點{mm}分", onTheHour: "{h}點"},
}
