package disk

import "regexp"

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// SafeName returns text as a part of a file's name that every system takes.
func SafeName(text string) string { return unsafeInName.ReplaceAllString(text, "_") }
