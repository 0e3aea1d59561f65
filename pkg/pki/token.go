package pki

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// TokenKind starts a token's text, so that people and secret scanners can tell what it is.
type TokenKind string

// The kinds of token.
const (
	APIToken  TokenKind = "tutti"
	JoinToken TokenKind = "tutti-join"
)

const tokenIDLength = 12

// Token is a bearer's secret. It carries the authority's pin, so that its bearer
// needs nothing else to know the server before showing it.
type Token struct {
	Kind TokenKind
	Pin  Pin
	// ID names the token in records and listings, and is no secret.
	ID     string
	secret string
}

// NewToken makes a random token.
func NewToken(kind TokenKind, pin Pin) Token {
	return Token{kind, pin, strings.ToLower(rand.Text()[:tokenIDLength]), rand.Text()}
}

// ParseToken reads what [Token.Reveal] gave, with any space around it.
func ParseToken(kind TokenKind, text string) (Token, error) {
	parts := strings.Split(strings.TrimSpace(text), ".")
	if len(parts) != 4 || len(parts[1]) != hex.EncodedLen(sha256.Size) || len(parts[2]) != tokenIDLength || parts[3] == "" {
		return Token{}, fault.Newf(fault.ErrUnauthenticated, "the token is cut short, or is not one of Tutti's")
	}
	if TokenKind(parts[0]) != kind {
		return Token{}, fault.Newf(fault.ErrUnauthenticated, "the token is of the wrong kind: one that starts with %q is needed", kind+".")
	}
	return Token{kind, Pin(parts[1]), parts[2], parts[3]}, nil
}

// Reveal returns the text that the bearer keeps.
func (t Token) Reveal() string {
	return strings.Join([]string{string(t.Kind), string(t.Pin), t.ID, t.secret}, ".")
}

// String leaves the secret out, so that a token which strays into a log does no harm.
func (t Token) String() string { return t.ID }

// Hash is what a server keeps. The secret is random, so a fast hash is enough.
func (t Token) Hash() []byte {
	sum := sha256.Sum256([]byte(t.Reveal()))
	return sum[:]
}

// Matches reports whether the token is the one that a hash was made of.
func (t Token) Matches(hash []byte) bool { return subtle.ConstantTimeCompare(t.Hash(), hash) == 1 }
