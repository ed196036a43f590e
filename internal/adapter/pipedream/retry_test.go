package pipedream_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/internal/adapter/pipedream"
	"github.com/callflow/callflow/internal/testkit"
)

// replies answers each request with the next of "STATUS [HEADER VALUE]", where 0 breaks the connection.
type replies []string

func (r *replies) RoundTrip(*http.Request) (*http.Response, error) {
	words := strings.SplitN((*r)[0], " ", 3)
	*r = (*r)[1:]
	status, _ := strconv.Atoi(words[0])
	if status == 0 {
		return nil, io.EOF
	}
	w := httptest.NewRecorder()
	if len(words) == 3 {
		w.Header().Set(words[1], words[2])
	}
	w.WriteHeader(status)
	_, _ = w.WriteString(`{"access_token":"token","expires_in":3600}`)
	return w.Result(), nil
}

func TestRetries(t *testing.T) {
	const signedIn = "200"
	for name, c := range map[string]struct {
		replies     replies
		least, most float64 // seconds, on a clock that starts in the year 2000
		failure     string
	}{
		"backs off":         {replies{signedIn, "500", "408", "204"}, 2.7, 3.3, ""},
		"gives up":          {replies{signedIn, "503", "503", "503"}, 2.7, 3.3, "Pipedream answered HTTP 503"},
		"signs in again":    {replies{"502", signedIn, "204"}, 0.9, 1.1, ""},
		"broken connection": {replies{signedIn, "0", "204"}, 0.9, 1.1, ""},
		"seconds":           {replies{signedIn, "429 Retry-After 7", "204"}, 7, 7, ""},
		"too long":          {replies{signedIn, "429 Retry-After 99999999999", "204"}, 60, 60, ""},
		"date":              {replies{signedIn, "429 Retry-After Sat, 01 Jan 2000 00:00:09 GMT", "204"}, 9, 9, ""},
		"reset":             {replies{signedIn, "429 X-RateLimit-Reset 946684810", "204"}, 10, 12, ""},
		"already deleted":   {replies{signedIn, "504", "404"}, 0.9, 1.1, ""},
		"a lasting fault":   {replies{signedIn, "404"}, 0, 0, "Pipedream answered HTTP 404"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				settings := map[string]string{
					"PIPEDREAM_CLIENT_ID": "id", "PIPEDREAM_CLIENT_SECRET": "secret", "PIPEDREAM_PROJECT_ID": "proj_1",
					"PIPEDREAM_ENVIRONMENT": "development", "PIPEDREAM_BASE_URL": "http://api.example.com",
				}
				client, err := pipedream.FromEnv(func(name string) string { return settings[name] }, &http.Client{Transport: &c.replies})
				testkit.Must(t, err)
				start, failure := time.Now(), ""
				if err := client.Delete(t.Context(), pipedream.Account{ID: "apn_1"}); err != nil {
					failure = err.Error()
				}
				testkit.Equal(t, failure, c.failure)
				if took := time.Since(start).Seconds(); took < c.least || took > c.most || len(c.replies) > 0 {
					t.Errorf("took %.1f s, and left %q", took, c.replies)
				}
			})
		})
	}
}
