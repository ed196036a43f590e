package spoken

import "strings"

// List joins items as a sentence does: "Monday and Friday", or with or, "Monday or Friday".
// Blank items are left out.
func List(items []string, or bool, in Locale) string {
	items = withoutBlanks(items)
	style, known := nearest(listStyles, tagOf(in.Language))
	if !known || len(items) < 2 {
		return strings.Join(items, ", ")
	}
	joints := style.and
	if or {
		joints = style.or
	}
	leading, last := items[:len(items)-1], items[len(items)-1]
	joint := joints.end
	if len(items) == 2 {
		joint = joints.pair
	}
	if style.adapt != nil {
		joint = style.adapt(joint, last)
	}
	return strings.Join(leading, joints.middle) + joint + last
}

func withoutBlanks(items []string) []string {
	var kept []string
	for _, item := range items {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			kept = append(kept, trimmed)
		}
	}
	return kept
}
