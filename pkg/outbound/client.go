// Package outbound makes the HTTP calls that leave the server. They go only to
// hosts that the operator has listed, whoever has named the address.
package outbound

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/tutti-tosca/tutti/pkg/textfile"
)

const (
	connectLimit = 10 * time.Second
	answerLimit  = time.Minute
	// callLimit includes reading the body, which may be a large package.
	callLimit    = 30 * time.Minute
	maxRedirects = 5
)

// Client is safe for concurrent use.
type Client struct {
	hosts []host
	http  *http.Client
	login *login
}

// New returns a client for hosts, each of them HOST, HOST:PORT or a URL. The
// authorities in caFile, if there is one, are trusted besides the system's.
func New(hosts []string, caFile string) (*Client, error) {
	c := &Client{}
	for _, text := range hosts {
		listed, err := parseHost(text)
		if err != nil {
			return nil, err
		}
		c.hosts = append(c.hosts, listed)
	}
	roots, err := authorities(caFile)
	if err != nil {
		return nil, err
	}
	c.http = &http.Client{
		Timeout:       callLimit,
		CheckRedirect: followRedirect,
		Transport: &http.Transport{
			DialContext:           (&net.Dialer{Timeout: connectLimit}).DialContext,
			TLSClientConfig:       &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			TLSHandshakeTimeout:   connectLimit,
			ResponseHeaderTimeout: answerLimit,
			IdleConnTimeout:       time.Minute,
		},
	}
	return c, nil
}

func authorities(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	system, _ := x509.SystemCertPool() // A system may have none.
	roots := cmp.Or(system, x509.NewCertPool())
	if !roots.AppendCertsFromPEM(textfile.Decode(text)) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return roots, nil
}

// followRedirect stays on one origin, and does not let a POST become a GET,
// whose success would be taken for that of the POST.
func followRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method ||
		next.URL.Scheme != first.URL.Scheme || hostOf(next.URL) != hostOf(first.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

// Do sends a request. A host that is not listed is fault.ErrInvalid. A redirect to
// another origin is returned and not followed. Errors hold no path or query.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	if err := c.Check(request.URL.String()); err != nil {
		return nil, err
	}
	response, err := c.send(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized || !c.login.forget() {
		return response, err
	}
	// A token may be revoked before it expires, as when its issuer restarts.
	again := request.Clone(request.Context())
	if request.Body != nil && request.Body != http.NoBody {
		if request.GetBody == nil {
			return response, nil
		}
		again.Body, err = request.GetBody()
	}
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	return c.send(again)
}

func (c *Client) send(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if err := c.authorize(request); err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("calling %s: %w", request.URL.Host, withoutURL(err))
	}
	return response, nil
}

// withoutURL drops the address from an error, as its query may be a secret.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
