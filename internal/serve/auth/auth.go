// Package auth checks the API keys of a server.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
)

// DefaultTenant owns what the key in CALLFLOW_API_KEY creates.
const DefaultTenant = "default"

// ErrUnknown is for a secret that is missing, wrong or revoked.
var ErrUnknown = errors.New("the API key is missing or not valid")

// A Key is what a secret allows. It does not hold the secret.
type Key struct {
	ID, Tenant string
	// VoiceOnly limits the key to the voice endpoints.
	VoiceOnly bool
	// Edit lets the key change agents.
	Edit bool
}

// Keys checks secrets, from any number of goroutines.
type Keys interface {
	// Check returns ErrUnknown for a secret that it does not accept. Any other
	// error means that it could not tell.
	Check(ctx context.Context, secret string) (Key, error)
}

// Fixed accepts one secret, with every right.
func Fixed(secret string) Keys { return fixed(sha256.Sum256([]byte(secret))) }

type fixed [sha256.Size]byte

func (f fixed) Check(_ context.Context, secret string) (Key, error) {
	if given := sha256.Sum256([]byte(secret)); secret == "" || subtle.ConstantTimeCompare(f[:], given[:]) != 1 {
		return Key{}, ErrUnknown
	}
	return Key{ID: "env", Tenant: DefaultTenant, Edit: true}, nil
}

// A Ring asks several sources in turn. Its zero value accepts nothing.
type Ring struct{ sources []Keys }

// Add appends a source. It must not be called once requests are being served.
func (r *Ring) Add(source Keys) { r.sources = append(r.sources, source) }

// Empty reports whether the ring has no source.
func (r *Ring) Empty() bool { return len(r.sources) == 0 }

// Check implements [Keys].
func (r *Ring) Check(ctx context.Context, secret string) (Key, error) {
	for _, source := range r.sources {
		if key, err := source.Check(ctx, secret); !errors.Is(err, ErrUnknown) {
			return key, err
		}
	}
	return Key{}, ErrUnknown
}

// Secret returns a request's X-API-Key, or else its bearer token, or "".
func Secret(r *http.Request) string {
	if secret := r.Header.Get("X-API-Key"); secret != "" {
		return secret
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
