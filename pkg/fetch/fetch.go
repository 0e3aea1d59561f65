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
	send        sender
	timeout     time.Duration
	room        int
	answers     map[string]answer
	unreachable map[string]error // by server
}

type answer struct {
	file *File
	err  error
}

var errNoRoom = refusef("the fetched files come to more than %d MiB", MaxTotalSize>>20)

// New returns a client that keeps copies in a folder, or none if that is "".
func New(cacheFolder string) *Client {
	return &Client{
		cache: cache(cacheFolder), send: http.DefaultTransport.RoundTrip, timeout: Timeout, room: MaxTotalSize,
		answers: map[string]answer{}, unreachable: map[string]error{},
	}
}

// Through returns a client without a cache, each of whose requests is made by send.
func Through(send func(*http.Request) (*http.Response, error)) *Client {
	client := New("")
	client.send = send
	return client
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
		return nil, errNoRoom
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
		return nil, errNoRoom
	}
	if err := c.unreachable[server(address)]; err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("it took longer than %v", c.timeout))
	defer cancel()
	response, err := follow(ctx, address, func(request *http.Request) (*http.Response, error) {
		cached.addCondition(request)
		response, err := c.send(request)
		if err != nil {
			c.unreachable[server(request.URL)] = explain(ctx, err)
		}
		return response, err
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	current, err := receive(response, cached)
	// A server that sees the connection close may end its body early, and cleanly.
	return current, explain(ctx, err)
}

func receive(response *http.Response, cached *entry) (*entry, error) {
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && cached != nil:
		return cached, nil
	case code >= http.StatusInternalServerError, code == http.StatusTooManyRequests:
		return nil, statusOf(response)
	case code != http.StatusOK:
		return nil, refusal{statusOf(response)}
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) > MaxSize:
		return nil, refusef("it is larger than %d MiB", MaxSize>>20)
	}
	return &entry{
		URL: response.Request.URL.String(), Content: content,
		ETag: response.Header.Get("ETag"), Modified: response.Header.Get("Last-Modified"),
	}, nil
}
