// Package fetch reads files from http and https URLs, within limits and through a cache.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Limits on fetching.
const (
	// Timeout is how long one file may take, from connecting to its last byte.
	Timeout = 30 * time.Second
	// MaxSize is the most bytes that one file may have.
	MaxSize = 16 << 20
	// MaxTotalSize is the most bytes that a Client fetches in all.
	MaxTotalSize = 128 << 20
	// MaxRedirects is how many redirects one file may take.
	MaxRedirects = 5
)

// File is what a URL held.
type File struct {
	Content []byte
	// URL is where the file was, after any redirects. It keeps the user and
	// password that it was asked for with, unless it is on another server.
	URL *url.URL
	// Stale says why the server could not be asked, if Content is an earlier copy.
	Stale error
}

// Client fetches the files of one command. It asks for each URL once, and does
// not go back to a server that it could not reach. It is not safe for concurrent use.
type Client struct {
	cache       cache
	transport   http.RoundTripper
	timeout     time.Duration
	room        int
	answers     map[string]answer
	unreachable map[string]error // by server
}

type answer struct {
	file *File
	err  error
}

// refusal is a failure that an earlier copy must not make up for: the server answered.
type refusal struct{ error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// New returns a client that keeps copies in a folder, or none if that is "".
func New(cacheFolder string) *Client {
	return &Client{
		cache: cache(cacheFolder), transport: http.DefaultTransport, timeout: Timeout, room: MaxTotalSize,
		answers: map[string]answer{}, unreachable: map[string]error{},
	}
}

// Get returns the file at a URL. Its errors do not repeat the URL, which may hold a secret.
func (c *Client) Get(ctx context.Context, address *url.URL) (*File, error) {
	known, asked := c.answers[address.String()]
	if !asked {
		known.file, known.err = c.get(ctx, address)
		c.answers[address.String()] = known
	}
	return known.file, known.err
}

func (c *Client) get(ctx context.Context, address *url.URL) (*File, error) {
	cached := c.cache.read(address)
	current, err := c.download(ctx, address, cached)
	file := &File{}
	switch {
	case err == nil && current != cached:
		c.cache.write(address, current)
	case err == nil:
	case cached == nil || errors.As(err, &refusal{}):
		return nil, err
	default:
		current, file.Stale = cached, err
	}
	if c.room -= len(current.Content); c.room < 0 {
		return nil, fmt.Errorf("the fetched files come to more than %d MiB", MaxTotalSize>>20)
	}
	if file.URL, err = url.Parse(current.URL); err != nil {
		return nil, errors.New("the cached copy is damaged")
	}
	if server(file.URL) == server(address) {
		file.URL.User = address.User
	}
	file.Content = current.Content
	return file, nil
}

// download returns cached itself if the server says that it is still current.
func (c *Client) download(ctx context.Context, address *url.URL, cached *entry) (*entry, error) {
	if c.room < 0 {
		return nil, refusef("the fetched files come to more than %d MiB", MaxTotalSize>>20)
	}
	if err := c.unreachable[server(address)]; err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("it took longer than %v", c.timeout))
	defer cancel()
	at := address
	for range MaxRedirects + 1 {
		response, err := c.ask(ctx, at, address, cached)
		if err != nil {
			c.unreachable[server(at)] = err
			return nil, err
		}
		current, next, err := receive(ctx, response, cached)
		// A server that sees the connection close may end its body early, and cleanly.
		if cause := context.Cause(ctx); cause != nil {
			return nil, cause
		}
		if next == nil {
			return current, err
		}
		if err := checkRedirect(at, next); err != nil {
			return nil, err
		}
		at = next
	}
	return nil, refusef("it redirects more than %d times", MaxRedirects)
}

// ask makes one request on the way to a file. Redirects are followed by hand,
// because http.Client would pass the login to other ports and to subdomains, and
// the query to any server as the Referer.
func (c *Client) ask(ctx context.Context, at, original *url.URL, cached *entry) (*http.Response, error) {
	request, err := newRequest(ctx, at, original)
	if err != nil {
		return nil, err
	}
	if cached != nil && cached.URL == request.URL.String() {
		if cached.ETag != "" {
			request.Header.Set("If-None-Match", cached.ETag)
		} else if cached.Modified != "" {
			request.Header.Set("If-Modified-Since", cached.Modified)
		}
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, explain(ctx, err)
	}
	return response, nil
}

// newRequest asks for a URL, with the original's login if it is on the same server.
func newRequest(ctx context.Context, at, original *url.URL) (*http.Request, error) {
	bare := *at
	bare.User, bare.Fragment = nil, ""
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, bare.String(), nil)
	if err != nil {
		return nil, refusef("it is not a valid URL")
	}
	if original.User != nil && server(at) == server(original) {
		password, _ := original.User.Password()
		request.SetBasicAuth(original.User.Username(), password)
	}
	return request, nil
}

func checkRedirect(from, to *url.URL) error {
	if to.Scheme != "https" && (to.Scheme != "http" || from.Scheme != "http") {
		return refusef("it redirects from %s to %q", from.Scheme, to.Scheme)
	}
	return nil
}

// statusOf does not show the server's own words for a status.
func statusOf(response *http.Response) error {
	return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// receive gives the file, or else the URL that the server redirects to.
func receive(ctx context.Context, response *http.Response, cached *entry) (*entry, *url.URL, error) {
	defer response.Body.Close()
	status := statusOf(response)
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && cached != nil:
		return cached, nil, nil
	case code >= http.StatusInternalServerError, code == http.StatusTooManyRequests:
		return nil, nil, status
	case code != http.StatusOK:
		if next, err := response.Location(); err == nil && code/100 == 3 {
			return nil, next, nil
		}
		return nil, nil, refusal{status}
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
	switch {
	case err != nil:
		return nil, nil, explain(ctx, err)
	case len(content) > MaxSize:
		return nil, nil, refusef("it is larger than %d MiB", MaxSize>>20)
	}
	return &entry{
		URL: response.Request.URL.String(), Content: content,
		ETag: response.Header.Get("ETag"), Modified: response.Header.Get("Last-Modified"),
	}, nil, nil
}

func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func server(address *url.URL) string { return address.Scheme + "://" + address.Host }
