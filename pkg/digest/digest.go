// Package digest names content by its SHA-256 hash.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strings"

	"google.golang.org/protobuf/proto"
)

const prefix = "sha256:"

// Of returns the digest of data.
func Of(data []byte) string {
	h := NewHasher()
	h.Write(data)
	return h.Digest()
}

// Marshal encodes a message so that equal messages get equal digests.
func Marshal(m proto.Message) (data []byte, digest string, err error) {
	data, err = proto.MarshalOptions{Deterministic: true}.Marshal(m)
	return data, Of(data), err
}

// Hex returns the hash within a digest, which is safe as a file or key name.
// It reports false if the digest is malformed.
func Hex(digest string) (string, bool) {
	sum, ok := strings.CutPrefix(digest, prefix)
	if !ok || len(sum) != 2*sha256.Size || strings.Trim(sum, "0123456789abcdef") != "" {
		return "", false
	}
	return sum, true
}

// Hasher computes the digest of what is written to it.
type Hasher struct{ hash.Hash }

// NewHasher returns an empty Hasher.
func NewHasher() Hasher { return Hasher{sha256.New()} }

// Digest returns the digest of all that has been written.
func (h Hasher) Digest() string { return prefix + hex.EncodeToString(h.Sum(nil)) }
