package guard

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

const (
	// minSecretBytes keeps a value such as "1" or "eu" from blanking out parts of words.
	minSecretBytes = 4
	// Some hosted servers put their token in the path, where ordinary words are shorter.
	minPathSecretBytes = 16
)

// Credentials lists the forms in which a request's secrets could come back from
// its server, longest first. secret picks among the names of headers and query
// parameters.
func Credentials(target *url.URL, header map[string]string, secret func(name string) bool) []string {
	var values []string
	for name, value := range header {
		value = strings.TrimSpace(value)
		if secret(name) {
			_, token, _ := strings.Cut(value, " ") // Bearer TOKEN
			values = append(values, value, strings.TrimSpace(token))
		}
	}
	for segment := range strings.SplitSeq(target.EscapedPath(), "/") {
		if len(segment) >= minPathSecretBytes {
			plain, _ := url.PathUnescape(segment)
			values = append(values, segment, plain)
		}
	}
	for pair := range strings.SplitSeq(target.RawQuery, "&") {
		if name, _, _ := strings.Cut(pair, "="); secret(name) {
			escaped := pair[strings.IndexByte(pair, '=')+1:]
			plain, _ := url.QueryUnescape(escaped)
			values = append(values, escaped, plain)
		}
	}
	if user := target.User; user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		values = append(values, user.String(), cmp.Or(password, user.Username()), basic)
	}
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < minSecretBytes })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(values)
}

// Mask replaces each of the credentials in text.
func Mask(text string, credentials []string) string {
	for _, secret := range credentials {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}
