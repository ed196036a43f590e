package threads

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"

	"github.com/callflow/callflow/internal/serve/api"
)

var errKeyReused = api.Errorf(http.StatusConflict, "idempotency_key_reused", "this idempotencyKey was used for a different request")

type idempotency struct {
	IdempotencyKey string `json:"idempotencyKey,omitempty" jsonschema:"Makes a resend harmless. The Idempotency-Key header does the same."`
}

type headerKey struct{}

// idempotent lets a route take its key from the header too.
func idempotent(route api.Route) api.Route {
	handle := route.Handle
	route.Handle = func(w http.ResponseWriter, r *http.Request, caller api.Caller) error {
		return handle(w, r.WithContext(context.WithValue(r.Context(), headerKey{}, r.Header.Get("Idempotency-Key"))), caller)
	}
	return route
}

func (i idempotency) key(ctx context.Context) (string, error) {
	header, _ := ctx.Value(headerKey{}).(string)
	key := cmp.Or(i.IdempotencyKey, header)
	if header != "" && header != key {
		return "", api.Invalid("idempotencyKey and the Idempotency-Key header differ")
	} else if key != "" && !api.IsName(key) {
		return "", api.Invalid("idempotencyKey must be at most 256 bytes of text")
	}
	return key, nil
}

// fingerprint is the same for values that differ only in spacing and the order
// of keys. It is empty for what is not JSON.
func fingerprint(values ...any) string {
	encoded, err := json.Marshal(values)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var plain any
	if err != nil || decoder.Decode(&plain) != nil {
		return ""
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(plain) // it has just been decoded
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
