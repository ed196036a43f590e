package tools

import (
	"testing"
	"time"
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
