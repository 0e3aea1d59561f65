// Package seal encrypts and authenticates stored data with a key that is kept
// apart from it.
package seal

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/tutti-tosca/tutti/pkg/durable"
)

// format leads every sealed message.
const format = 1

// ErrWrongKey means that data was sealed with another key or has been altered.
var ErrWrongKey = errors.New("the data is damaged, or was sealed with another key")

// Key seals and opens data. It is safe for concurrent use.
type Key struct {
	aead   cipher.AEAD
	naming []byte
	secret []byte
}

// Load reads the key at path.
func Load(path string) (*Key, error) {
	secret, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Tools that keep secrets often add a line ending.
	if size := chacha20poly1305.KeySize; len(secret) > size && strings.Trim(string(secret[size:]), "\r\n") == "" {
		secret = secret[:size]
	}
	// XChaCha's nonces are long enough to be random for any number of records.
	aead, err := chacha20poly1305.NewX(secret)
	if err != nil {
		return nil, fmt.Errorf("%s is not a key: it has %d bytes, not %d", path, len(secret), chacha20poly1305.KeySize)
	}
	naming, err := hkdf.Expand(sha256.New, secret, "names", sha256.Size)
	return &Key{aead, naming, secret}, err
}

// LoadOrCreate reads the key at path, and first makes one if there is none.
// Processes that race to make it end up with the same key.
func LoadOrCreate(path string) (*Key, error) {
	key, err := Load(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	secret := make([]byte, chacha20poly1305.KeySize)
	rand.Read(secret)
	if err := durable.Create(path, secret); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("create key: %w", err)
	}
	return Load(path)
}

// Seal encrypts data. The label says where it belongs: Open needs the same one,
// so sealed data cannot be moved to another place.
func (k *Key) Seal(data []byte, label string) []byte {
	head := 1 + k.aead.NonceSize()
	sealed := make([]byte, head, head+len(data)+k.aead.Overhead())
	sealed[0] = format
	rand.Read(sealed[1:])
	return k.aead.Seal(sealed, sealed[1:], data, []byte(label))
}

// Open decrypts what Seal returned.
func (k *Key) Open(sealed []byte, label string) ([]byte, error) {
	head := 1 + k.aead.NonceSize()
	if len(sealed) < head {
		return nil, ErrWrongKey
	}
	if sealed[0] != format {
		return nil, fmt.Errorf("the data is sealed in format %d, and this version of Tutti reads format %d", sealed[0], format)
	}
	data, err := k.aead.Open(nil, sealed[1:head], sealed[head:], []byte(label))
	if err != nil {
		return nil, ErrWrongKey
	}
	return data, nil
}

// Name hides text behind a name that only this key gives it. A plain digest of
// something that holds a password would let a reader test guesses.
func (k *Key) Name(text string) string {
	mac := hmac.New(sha256.New, k.naming)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// Derive returns a secret of 32 bytes for another purpose, which tells nothing of the key.
func (k *Key) Derive(purpose string) ([]byte, error) {
	return hkdf.Expand(sha256.New, k.secret, "derived "+purpose, sha256.Size)
}
