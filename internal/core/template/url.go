package template

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var hostText = regexp.MustCompile(`^[A-Za-z0-9._:-]*$`)

// URL renders the template as a URL, escaping each value for the part that it
// lands in. Only the variables that are trusted may form the host.
func (t *Template) URL(lookup func(name string) (string, bool), trusted func(name string) bool) (string, error) {
	var out string
	inPath := false
	for i := range t.parts {
		text, name := t.parts[i].resolve(lookup)
		if name == "" {
			out += text
			continue
		}
		value, set := lookup(name)
		_, afterScheme, hasScheme := strings.Cut(out, "://")
		inHost := !hasScheme || !strings.ContainsAny(afterScheme, "/?#")
		switch {
		case !set:
			return "", fmt.Errorf("variable %q in the URL is not set", name)
		case inHost && !trusted(name):
			return "", fmt.Errorf("variable %q was collected during the call, so it cannot choose the URL's host", name)
		case inHost && hasScheme && !strings.HasPrefix(value, "/") && !hostText.MatchString(value):
			return "", fmt.Errorf("variable %q does not hold part of a host name", name)
		case inHost:
			out += value
		case strings.ContainsAny(afterScheme, "?#"):
			out += url.QueryEscape(value)
		default:
			out += url.PathEscape(value)
			inPath = true
		}
	}
	if path, _, _ := strings.Cut(out, "?"); inPath && slices.ContainsFunc(strings.Split(path, "/"), isDotSegment) {
		return "", fmt.Errorf("a variable would add a . or .. segment to the URL's path")
	}
	return strings.TrimSpace(out), nil
}

func isDotSegment(segment string) bool { return segment == "." || segment == ".." }
