package outbound

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// Credentials are sent by Basic authentication or, with a TokenURL, are the id and
// password of an OAuth2 client. The zero value sends nothing.
type Credentials struct {
	User     string `json:"user"`
	Password string `json:"password"`
	TokenURL string `json:"token_url"`
}

// ReadCredentials reads a file with a JSON object of user, password and perhaps
// token_url, or with one line USER:PASSWORD. No file gives no credentials.
func ReadCredentials(file string) (Credentials, error) {
	var read Credentials
	if file == "" {
		return read, nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return read, err
	}
	text := strings.TrimRight(string(textfile.Decode(content)), "\r\n")
	var ok bool
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		ok = decoder.Decode(&read) == nil // Its error may quote the password.
	} else if !strings.Contains(text, "\n") {
		read.User, read.Password, ok = strings.Cut(text, ":")
	}
	if !ok || read.User == "" {
		return Credentials{}, fmt.Errorf(`%s must hold USER:PASSWORD, or {"user": …, "password": …, "token_url": …}`, file)
	}
	return read, nil
}

// With returns a client that authenticates, and keeps its token while that lasts.
// The host of a TokenURL must be listed like any other.
func (c *Client) With(credentials Credentials) *Client {
	with := &Client{hosts: c.hosts, http: c.http}
	if credentials != (Credentials{}) {
		with.login = &login{Credentials: credentials, issuer: clientcredentials.Config{
			ClientID: credentials.User, ClientSecret: credentials.Password, TokenURL: credentials.TokenURL,
		}}
	}
	return with
}

type login struct {
	Credentials
	issuer clientcredentials.Config
	token  atomic.Pointer[oauth2.Token]
}

// forget drops the token, and reports whether there was one.
func (l *login) forget() bool { return l != nil && l.token.Swap(nil) != nil }

func (c *Client) authorize(request *http.Request) error {
	switch {
	case c.login == nil:
	case c.login.TokenURL == "":
		request.SetBasicAuth(c.login.User, c.login.Password)
	default:
		token, err := c.token(request.Context())
		if err != nil {
			return fmt.Errorf("getting an OAuth2 token: %w", err)
		}
		token.SetAuthHeader(request)
	}
	return nil
}

func (c *Client) token(ctx context.Context) (*oauth2.Token, error) {
	if token := c.login.token.Load(); token.Valid() {
		return token, nil
	}
	if err := c.Check(c.login.TokenURL); err != nil {
		return nil, err
	}
	token, err := c.login.issuer.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its text holds the answer's body, which may repeat the credentials.
		return nil, fmt.Errorf("the issuer answered with status %d", refusal.Response.StatusCode)
	}
	if err != nil {
		return nil, withoutURL(err)
	}
	c.login.token.Store(token)
	return token, nil
}
