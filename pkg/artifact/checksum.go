package artifact

import (
	"bytes"
	"crypto/md5"  //nolint:gosec // The template chooses the algorithm.
	"crypto/sha1" //nolint:gosec // Likewise.
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
)

// Algorithms lists the checksum algorithms, for a message.
const Algorithms = "MD5, SHA-1, SHA-224, SHA-256, SHA-384, SHA-512, SHA-512/224, SHA-512/256, SHA3-224, SHA3-256, SHA3-384 and SHA3-512"

// Checksum checks what is written to it against the sum that a template gives.
type Checksum struct {
	hash.Hash
	algorithm string
	want      []byte
}

// ParseChecksum reads a sum in hexadecimal or Base64, which may start with its
// algorithm and a colon. Where no algorithm is named, the sum's length decides.
func ParseChecksum(algorithm, sum string) (*Checksum, error) {
	sum = strings.TrimSpace(sum)
	if named, rest, ok := strings.Cut(sum, ":"); ok && (algorithm == "" || plain(named) == plain(algorithm)) {
		algorithm, sum = named, rest
	}
	want, err := hex.DecodeString(sum)
	if err != nil {
		want, err = base64.StdEncoding.DecodeString(sum)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is neither hexadecimal nor Base64", sum)
	}
	if algorithm == "" {
		algorithm = map[int]string{16: "MD5", 20: "SHA-1", 28: "SHA-224", 32: "SHA-256", 48: "SHA-384", 64: "SHA-512"}[len(want)]
	}
	switch h := newHash(plain(algorithm)); {
	case algorithm == "":
		return nil, fmt.Errorf("%q has the length of no algorithm's sum", sum)
	case h == nil:
		return nil, fmt.Errorf("there is no algorithm %q", algorithm)
	case h.Size() != len(want):
		return nil, fmt.Errorf("a sum by %s has %d hexadecimal digits", algorithm, 2*h.Size())
	default:
		return &Checksum{h, algorithm, want}, nil
	}
}

// Verify reports a difference between what was written and the sum.
func (c *Checksum) Verify() error {
	if got := c.Sum(nil); !bytes.Equal(got, c.want) {
		return fmt.Errorf("its %s checksum is %x, and the template says %x", c.algorithm, got, c.want)
	}
	return nil
}

// plain gives all spellings of an algorithm one form.
func plain(algorithm string) string {
	return strings.TrimSuffix(strings.NewReplacer("-", "", "_", "", " ", "", "/", "").Replace(strings.ToLower(algorithm)), "sum")
}

func newHash(algorithm string) hash.Hash {
	switch algorithm {
	case "md5":
		return md5.New() //nolint:gosec // See the import.
	case "sha1", "sha":
		return sha1.New() //nolint:gosec // See the import.
	case "sha224", "sha2224":
		return sha256.New224()
	case "sha256", "sha2256":
		return sha256.New()
	case "sha384", "sha2384":
		return sha512.New384()
	case "sha512", "sha2512":
		return sha512.New()
	case "sha512224":
		return sha512.New512_224()
	case "sha512256":
		return sha512.New512_256()
	case "sha3224":
		return sha3.New224()
	case "sha3256":
		return sha3.New256()
	case "sha3384":
		return sha3.New384()
	case "sha3512":
		return sha3.New512()
	}
	return nil
}
