package tools

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/guard"
)

// The wanted values are what symmetric.sign of the npm package retell-sdk 5.66.1 gives.
func TestSignatureAgreesWithRetell(t *testing.T) {
	for body, want := range map[string]string{
		`{"name":"é"}`: "v=1767603600000,d=c0b0f414767d8934f4675b4cd256cdfd59bdff1d79eb4336fddcb4696d94c973",
		"":             "v=1767603600000,d=75beef13b30edec99217994bf89c645b810c3895649d0babf225076a1eae5803",
	} {
		if got := sign("key", []byte(body), time.UnixMilli(1767603600000)); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func TestHTTP2IsDeclined(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	client, err := guard.NewClient([]string{server.Listener.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	client.Transport.(*http.Transport).TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		request, err := newRequest(t.Context(), method, server.URL, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := newWeb(client).do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.Proto != "HTTP/1.1" {
			t.Errorf("%s went over %s", method, response.Proto)
		}
	}
}
