package flow

import (
	"cmp"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// handbook words each switch of Retell's handbook_config, after what its SDK says that the switch does.
var handbook = []struct {
	key string
	graph.StyleRule
}{
	{"default_personality", graph.StyleRule{Text: "Sound like a capable professional: acknowledge what was said, answer briefly, and give the next step."}},
	{"conversational_personality", graph.StyleRule{Text: "Sound relaxed and friendly, in short everyday sentences."}},
	{"high_empathy", graph.StyleRule{Text: "When the caller is worried or upset, acknowledge that warmly before you go on."}},
	{"natural_filler_words", graph.StyleRule{Spoken: true, Text: `Now and then use a natural filler word, such as "um" or "you know".`}},
	{"echo_verification", graph.StyleRule{Spoken: true, Text: "Repeat names, numbers and other important details back, and have the caller confirm them."}},
	{"nato_phonetic_alphabet", graph.StyleRule{Spoken: true, Text: `Spell with the NATO phonetic alphabet, as in "B as in Bravo".`}},
	{"speech_normalization", graph.StyleRule{Spoken: true, Text: "Write numbers, dates, times and amounts of money in words, as they are spoken."}},
	{"smart_matching", graph.StyleRule{Spoken: true, Text: "Speech recognition makes mistakes: take a word or name that sounds like an expected one to be that one."}},
	{"ai_disclosure", graph.StyleRule{Text: "If you are asked whether you are a person or an AI, say that you are a virtual assistant."}},
	{"scope_boundaries", graph.StyleRule{Text: "Keep to what your instructions and tools tell you. Say so when you do not know, and invent no details."}},
}

// languageNames are for models that do not know a language by its tag alone.
var languageNames = map[string]string{
	"ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English",
	"es": "Spanish", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "it": "Italian",
	"ja": "Japanese", "ko": "Korean", "ms": "Malay", "nl": "Dutch", "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
	"ru": "Russian", "sk": "Slovak", "sv": "Swedish", "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}

// style reads the agent's fields that shape every prompt.
func (c *compiler) style(agent *document.Node) []graph.StyleRule {
	rules := []graph.StyleRule{{Text: languageRule(c.languages(agent))}}
	switches := cmp.Or(c.Map(agent, "handbook_config"), document.Object())
	var keys []string
	for _, preset := range handbook {
		keys = append(keys, preset.key)
		replaced := preset.key == "default_personality" && c.Bool(switches, "conversational_personality", false)
		if c.Bool(switches, preset.key, false) && !replaced {
			rules = append(rules, preset.StyleRule)
		}
	}
	c.WarnUnknown(switches, keys)
	return rules
}

// languages returns the tags of those that the agent may speak, and none if it takes the caller's.
func (c *compiler) languages(agent *document.Node) (tags []string) {
	if language := agent.Get("language"); language != nil && language.Kind == document.List {
		tags = c.Texts(agent, "language")
	} else if tag := c.Text(agent, "language"); tag != "" && tag != "multi" {
		tags = []string{tag}
	}
	return tags
}

func languageRule(tags []string) string {
	var languages []string
	for _, tag := range tags {
		base, _, _ := strings.Cut(strings.ToLower(tag), "-")
		if name := languageNames[base]; name != "" {
			tag = name + " (" + tag + ")"
		}
		languages = append(languages, tag)
	}
	switch len(languages) {
	case 0:
		return "Speak the caller's language."
	case 1:
		return "Speak " + languages[0] + "."
	default:
		return "Speak the caller's language if it is one of these, and otherwise the first: " + strings.Join(languages, ", ") + "."
	}
}
