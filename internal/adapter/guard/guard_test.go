package guard

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// The decision is tested without a socket.
func TestDecision(t *testing.T) {
	for _, c := range []struct {
		allow, host, resolved string
		want                  bool
	}{
		{"", "a.example", "93.184.216.34:8443", true},
		{"", "a.example", "[2606:4700::1]:443", true},
		{"", "a.example", "127.0.0.1:80", false},
		{"", "a.example", "0.0.0.0:80", false},
		{"", "a.example", "10.1.2.3:443", false},
		{"", "a.example", "169.254.169.254:80", false},
		{"", "a.example", "100.100.100.200:80", false},
		{"", "a.example", "[::ffff:10.0.0.1]:80", false},
		{"", "a.example", "[64:ff9b::a00:1]:80", false},
		{"", "a.example", "[fd00:ec2::254]:80", false},
		{"", "a.example", "[fe80::1%eth0]:80", false},
		{"", "", ":80", false},
		{"localhost", "127.0.0.1", "127.0.0.1:9", true},
		{"127.0.0.1", "localhost", "[::1]:9", true},
		{"[::1]:9", "localhost", "127.0.0.1:9", true},
		{"localhost", "a.example", "10.0.0.1:9", false},
		{"localhost:8765", "localhost", "127.0.0.1:8766", false},
		{" Orders.Internal ", "orders.internal.", "10.0.0.1:9", true},
		{"orders.internal", "x.orders.internal", "10.0.0.1:9", false},
		{"orders.internal:80", "orders.internal", "10.0.0.1:81", false},
		{"10.0.0.5/8", "a.example", "10.9.9.9:80", true},
		{"10.0.0.0/8", "a.example", "192.168.0.1:80", false},
		{"fd00::1", "fd00::1", "[fd00::1]:80", true},
	} {
		var allow []string
		if c.allow != "" {
			allow = []string{c.allow}
		}
		p, err := newPolicy(allow)
		if err != nil {
			t.Fatal(err)
		}
		if err := p.check(c.host, c.resolved); (err == nil) != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestBadAllowHost(t *testing.T) {
	for _, entry := range []string{"", "*", "http://localhost:80/mcp", "10.0.0.0/33", "a:0", "a:99999", "a b", ":80"} {
		if _, err := NewClient([]string{entry}); err == nil || !strings.Contains(err.Error(), "--allow-host") {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

func serve(t *testing.T, h http.HandlerFunc) *httptest.Server {
	s := httptest.NewServer(h)
	t.Cleanup(s.Close)
	return s
}

// get returns the description of the request's error, if any.
func get(t *testing.T, target string, allow ...string) string {
	t.Helper()
	client, err := NewClient(allow)
	if err != nil {
		t.Fatal(err)
	}
	defer client.CloseIdleConnections()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, target+"?key=s3cret", nil)
	req.Header.Set("X-Api-Key", "s3cret")
	resp, err := client.Do(req)
	if err != nil {
		return Describe(err)
	}
	resp.Body.Close()
	return ""
}

func TestLoopbackNeedsAllowing(t *testing.T) {
	s := serve(t, func(http.ResponseWriter, *http.Request) {})
	want := "refused to connect to 127.0.0.1: it is a private or reserved address (allow it with --allow-host 127.0.0.1)"
	if got := get(t, s.URL); got != want {
		t.Errorf("got %q", got)
	}
	if got := get(t, s.URL, "localhost"); got != "" {
		t.Error(got)
	}
}

func TestNoProxy(t *testing.T) {
	client, _ := NewClient(nil)
	if client.Transport.(*transport).pooled.Proxy != nil {
		t.Error("a proxy would bypass the guard")
	}
}

func TestRedirects(t *testing.T) {
	seen := make(chan string, 1)
	record := func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header.Get("X-Api-Key") + r.Referer() }
	other := serve(t, record)
	places := map[string]string{"/home": "/end", "/away": other.URL, "/loop": "/loop", "/ftp": "ftp://a.example/", "/bad": "/%zz?key=s3cret"}
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/end" {
			record(w, r)
			return
		}
		w.Header().Set("Location", places[r.URL.Path])
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	for path, want := range map[string]string{"/home": "s3cret", "/away": ""} {
		if failure := get(t, s.URL+path, "127.0.0.1"); failure != "" {
			t.Fatal(failure)
		}
		if got := <-seen; got != want {
			t.Errorf("%s: the last server saw %q, want %q", path, got, want)
		}
	}
	for path, want := range map[string]string{"/away": "--allow-host", "/loop": "more than 5 times", "/ftp": "not http", "/bad": "not valid"} {
		got := get(t, s.URL+path, s.Listener.Addr().String())
		if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestSameOrigin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"http://a.example", "https://A.example"}:      true,
		{"https://a.example", "https://a.example:443"}: true,
		{"https://a.example", "http://a.example"}:      false,
		{"https://a.example", "https://b.a.example"}:   false,
	} {
		from, _ := url.Parse(pair[0])
		to, _ := url.Parse(pair[1])
		if sameOrigin(from, to) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}

func TestParseURL(t *testing.T) {
	for _, raw := range []string{"", "YOUR_s3cret", "{{s3cret}}/mcp", "file:///s3cret", "http://?s3cret", "http://a b/s3cret"} {
		if _, err := ParseURL(raw); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v", raw, err)
		}
	}
	if u, err := ParseURL(" HTTPS://a.example/mcp\n"); err != nil || u.String() != "https://a.example/mcp" {
		t.Errorf("got %v, %v", u, err)
	}
}

func TestReadBody(t *testing.T) {
	if got, err := ReadBody(strings.NewReader("1234"), 4); err != nil || string(got) != "1234" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := ReadBody(strings.NewReader("12345"), 4)
	if _, ok := errors.AsType[*TooLargeError](err); !ok || Describe(err) != "the reply is larger than 4 bytes" {
		t.Errorf("got %v", err)
	}
}
