package seal

import (
	"encoding/base64"
	"errors"
	"strings"
	"time"
)

// ErrExpired means that a text was sealed with this key, and its time is over.
var ErrExpired = errors.New("it has expired")

// SealUntil seals a text for a client to hand back before some time. The result fits in a header or a cookie.
func (k *Key) SealUntil(text, label string, until time.Time) string {
	return base64.RawURLEncoding.EncodeToString(k.Seal([]byte(until.UTC().Format(time.RFC3339Nano)+" "+text), label))
}

// OpenUnexpired returns the text that SealUntil was given.
func (k *Key) OpenUnexpired(encoded, label string) (string, error) {
	sealed, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return "", err
	}
	content, err := k.Open(sealed, label)
	if err != nil {
		return "", err
	}
	when, text, _ := strings.Cut(string(content), " ")
	if until, err := time.Parse(time.RFC3339Nano, when); err != nil || !time.Now().Before(until) {
		return "", ErrExpired
	}
	return text, nil
}
