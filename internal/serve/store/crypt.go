package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
)

// ErrWrongKey says that the database was encrypted under another secret.
var ErrWrongKey = errors.New("the database was encrypted under another key")

// cipherVersion starts every encrypted value.
const cipherVersion = 1

// A sealer encrypts the values of one owner, such as a thread. Each owner has a
// key of its own, so that no key comes near the limit on random nonces, and a
// value copied to another thread does not open.
type sealer struct{ aead cipher.AEAD }

func newSealer(secret []byte, owner string) (sealer, error) {
	if len(secret) == 0 {
		return sealer{}, errors.New("the store is locked")
	}
	key, err := hkdf.Key(sha256.New, secret, nil, "callflow "+owner, 32)
	if err != nil {
		return sealer{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead}, err
}

func (s sealer) seal(plain []byte) []byte {
	sealed := append(make([]byte, 0, 1+len(plain)+s.aead.Overhead()), cipherVersion)
	return s.aead.Seal(sealed, nil, plain, nil)
}

// open decrypts values, each in place of its encrypted form.
func (s sealer) open(values ...*[]byte) error {
	for _, value := range values {
		if len(*value) == 0 || (*value)[0] != cipherVersion {
			return errors.New("a stored value is damaged, or from a newer callflow")
		}
		plain, err := s.aead.Open(nil, nil, (*value)[1:], nil)
		if err != nil {
			return fmt.Errorf("a stored value is damaged: %w", err)
		}
		*value = plain
	}
	return nil
}

// Encrypted reports whether the database has been given an encryption key.
func (s *Store) Encrypted(ctx context.Context) (bool, error) {
	var count int
	err := s.get(ctx, `SELECT count(*) FROM data_key`, nil, &count)
	return count > 0, err
}

// Unlock opens the database's data key with the current secret or a former one,
// and leaves it wrapped in the current one. A new database gets a random data key.
func (s *Store) Unlock(ctx context.Context, current string, former ...string) error {
	wrapper, err := newSealer([]byte(current), "data key")
	if err != nil {
		return err
	}
	fresh := make([]byte, 32)
	_, _ = rand.Read(fresh) // it cannot fail
	if _, err := s.writer.ExecContext(ctx, `INSERT INTO data_key VALUES (1, $1) ON CONFLICT DO NOTHING`, wrapper.seal(fresh)); err != nil {
		return err
	}
	var key []byte
	if err := s.get(ctx, `SELECT wrapped FROM data_key`, nil, &key); err != nil {
		return err
	}
	if wrapper.open(&key) == nil {
		s.dataKey = key
		return nil
	}
	for _, secret := range former {
		if old, err := newSealer([]byte(secret), "data key"); err == nil && old.open(&key) == nil {
			s.dataKey = key
			_, err := s.writer.ExecContext(ctx, `UPDATE data_key SET wrapped = $1`, wrapper.seal(key))
			return err
		}
	}
	return ErrWrongKey
}

// Hash returns a stand-in for text by which rows can be found, and which only the key's holder can work out.
func (s *Store) Hash(text string) string {
	if text == "" {
		return ""
	}
	mac := hmac.New(sha256.New, s.dataKey)
	mac.Write([]byte("callflow hash " + text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}
