package guard

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/mask"
)

// minPathSecretBytes: some hosted servers put their token in the path, where ordinary words are shorter.
const minPathSecretBytes = 16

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
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < mask.Shortest })
	return mask.LongestFirst(values)
}
