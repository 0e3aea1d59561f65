// Package docker is a thin client of the Docker Engine API: the calls that Tutti
// makes, with the fields that it uses. Errors have the kinds of package fault.
//
// It is written on net/http because Docker's own client brings OpenTelemetry with
// it, which every tutti command would initialise as it starts.
package docker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

const (
	// HostVariable names the engine's socket, as it does for the docker command.
	HostVariable = "DOCKER_HOST"
	// DefaultSocket is where the engine is otherwise.
	DefaultSocket = "/var/run/docker.sock"
	// Paths have no version, so the engine answers in its own. Engines drop old
	// versions, and every field used here means the same from 1.41 on.
	origin = "http://docker"
	// maxErrorSize bounds what is read of a refusal.
	maxErrorSize = 64 << 10
)

// The labels by which Tutti finds what it has created.
const (
	// UIDLabel holds the deployment's uid.
	UIDLabel = "tutti.uid"
	// NodeLabel holds the node instance.
	NodeLabel = "tutti.node"
	// DeploymentLabel holds the deployment's name, for people to filter by.
	DeploymentLabel = "tutti.deployment"
)

// Labels mark an object. As a filter, they match the objects that have them all.
type Labels map[string]string

func (l Labels) query() url.Values {
	pairs := make([]string, 0, len(l))
	for name, text := range l {
		pairs = append(pairs, name+"="+text)
	}
	return url.Values{"filters": {jsonText(map[string][]string{"label": pairs})}}
}

// jsonText encodes maps and lists of strings, which cannot fail.
func jsonText(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// Client talks to one engine. It is safe for concurrent use.
type Client struct {
	socket string
	http   *http.Client
}

// New returns a client of the engine at DOCKER_HOST, or at the default socket.
// It makes no call.
func New() (*Client, error) {
	socket, ok := strings.CutPrefix(cmp.Or(os.Getenv(HostVariable), "unix://"+DefaultSocket), "unix://")
	if !ok {
		return nil, fault.Newf(fault.ErrInvalid, "%s must start with unix://; for an engine on another machine, run an agent there", HostVariable)
	}
	return At(socket), nil
}

// At returns a client of the engine at a socket. It makes no call.
func At(socket string) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &Client{socket, &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}}
}

// Socket returns the path of the engine's socket.
func (c *Client) Socket() string { return c.socket }

// Host returns the engine's address, as DOCKER_HOST spells it.
func (c *Client) Host() string { return "unix://" + c.socket }

// Version returns the engine's version, and so checks that it answers.
func (c *Client) Version(ctx context.Context) (string, error) {
	answer, err := get[struct{ Version string }](ctx, c, "/version", nil)
	return answer.Version, err
}

// IgnoreNotFound returns nil for an error that says that an object does not exist.
func IgnoreNotFound(err error) error {
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	var answer T
	err := c.call(ctx, http.MethodGet, path, query, nil, &answer)
	return answer, err
}

// call sends a body as open does, and decodes the answer unless that is nil.
func (c *Client) call(ctx context.Context, method, path string, query url.Values, body, answer any) error {
	stream, err := c.open(ctx, method, path, query, body, nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	if answer == nil {
		return nil
	}
	return json.NewDecoder(stream).Decode(answer)
}

// open returns the body of an answer. It sends a reader as a tar archive, and any other body as JSON.
func (c *Client) open(ctx context.Context, method, path string, query url.Values, body any, header http.Header) (io.ReadCloser, error) {
	content, isArchive := body.(io.Reader)
	kind := "application/x-tar"
	if !isArchive && body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content, kind = bytes.NewReader(encoded), "application/json"
	}
	request, err := http.NewRequestWithContext(ctx, method, origin, content)
	if err != nil {
		return nil, err
	}
	request.URL.Path, request.URL.RawQuery = path, query.Encode()
	if header != nil {
		request.Header = header
	}
	request.Header.Set("Content-Type", kind)
	response, err := c.http.Do(request)
	if dial := (*net.OpError)(nil); errors.As(err, &dial) && dial.Op == "dial" && ctx.Err() == nil {
		return nil, fault.Newf(fault.ErrUnavailable, "cannot reach the Docker engine at %s: %v", c.socket, dial.Err)
	}
	if err != nil {
		// The URL is left out, as it may hold build arguments.
		return nil, fmt.Errorf("docker: %w", errors.Unwrap(err))
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response.Body, nil
}

func refusal(response *http.Response) error {
	answer := struct{ Message string }{response.Status}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorSize)).Decode(&answer) // or else the status says it
	switch response.StatusCode {
	case http.StatusNotFound:
		return fault.Newf(fault.ErrNotFound, "docker: %s", answer.Message)
	case http.StatusConflict, http.StatusForbidden:
		return fault.Newf(fault.ErrRefused, "docker: %s", answer.Message)
	}
	return fmt.Errorf("docker: %s", answer.Message)
}
