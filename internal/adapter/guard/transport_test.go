package guard

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestHTTP2IsDeclined(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	client, err := NewClient([]string{server.Listener.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	trusting := server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	trusting.NextProtos = nil
	client.Transport.(*transport).pooled.TLSClientConfig = trusting
	response, err := client.Post(server.URL, "text/plain", nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if response.Proto != "HTTP/1.1" {
		t.Errorf("the request went over %s", response.Proto)
	}
}
