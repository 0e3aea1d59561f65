package access

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc/credentials"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

const (
	header = "authorization"
	scheme = "Bearer"
	// keyHolderID is no id that pki.NewToken makes.
	keyHolderID = "the-storekey"
)

// Bearer shows a token with each call, and only over TLS.
func Bearer(token pki.Token) credentials.PerRPCCredentials { return bearer{token} }

type bearer struct{ token pki.Token }

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{header: scheme + " " + b.token.Reveal()}, nil
}

func (bearer) RequireTransportSecurity() bool { return true }

// shown reads the values of an Authorization header.
func shown(values []string) (pki.Token, error) {
	if len(values) == 1 {
		if kind, text, _ := strings.Cut(values[0], " "); strings.EqualFold(kind, scheme) {
			return pki.ParseToken(pki.APIToken, text)
		}
	}
	return pki.Token{}, fault.Newf(fault.ErrUnauthenticated, `this needs an API token, in the header "Authorization: Bearer TOKEN"`)
}

// KeyHolder returns the token by which whoever has the store's key is an admin of
// every project. It is the way back when all others are lost, and is never stored.
func KeyHolder(key *seal.Key) (pki.Token, error) {
	authority, err := pki.New(key)
	if err != nil {
		return pki.Token{}, err
	}
	secret, err := key.Derive("key holder's token")
	if err != nil {
		return pki.Token{}, err
	}
	return pki.ParseToken(pki.APIToken, fmt.Sprintf("%s.%s.%s.%x", pki.APIToken, authority.Pin(), keyHolderID, secret))
}
