package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Build says how to build an image.
type Build struct {
	Tag string
	// Dockerfile is a path in the archive. Empty means "Dockerfile".
	Dockerfile string
	Arguments  map[string]string
}

// HasImage reports whether the engine has an image of a name or an id.
func (c *Client) HasImage(ctx context.Context, name string) (bool, error) {
	err := c.call(ctx, http.MethodGet, "/images/"+name+"/json", nil, nil, nil)
	return err == nil, IgnoreNotFound(err)
}

// BuildImage builds an image from a tar archive, and writes the builder's output to log.
func (c *Client) BuildImage(ctx context.Context, archive io.Reader, build Build, log io.Writer) error {
	return c.follow(ctx, "/build", url.Values{
		"t": {build.Tag}, "dockerfile": {build.Dockerfile}, "forcerm": {"1"},
		"buildargs": {jsonText(build.Arguments)},
	}, archive, log)
}

// LoadImage loads what `docker save` wrote.
func (c *Client) LoadImage(ctx context.Context, archive io.Reader) error {
	return c.follow(ctx, "/images/load", url.Values{"quiet": {"1"}}, archive, io.Discard)
}

// PullImage has the engine fetch an image from its registry.
func (c *Client) PullImage(ctx context.Context, name string) error {
	query := url.Values{"fromImage": {name}}
	// With no tag, the engine would pull them all.
	if !strings.ContainsAny(name[strings.LastIndexByte(name, '/')+1:], ":@") {
		query.Set("tag", "latest")
	}
	return c.follow(ctx, "/images/create", query, nil, io.Discard)
}

// EnsureImage pulls an image, unless the engine has it.
func (c *Client) EnsureImage(ctx context.Context, name string) error {
	if has, err := c.HasImage(ctx, name); has || err != nil {
		return err
	}
	if err := c.PullImage(ctx, name); err != nil {
		return fmt.Errorf("the Docker engine has no image %q, and cannot pull it: %w", name, err)
	}
	return nil
}

// RemoveImage removes a name, and the image with its last one.
func (c *Client) RemoveImage(ctx context.Context, name string) error {
	return c.call(ctx, http.MethodDelete, "/images/"+name, nil, nil, nil)
}

// follow makes a call whose answer is a stream of messages, any of which may be its failure.
func (c *Client) follow(ctx context.Context, path string, query url.Values, archive io.Reader, log io.Writer) error {
	stream, err := c.open(ctx, http.MethodPost, path, query, archive, nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	for decoder := json.NewDecoder(stream); ; {
		var message struct {
			Stream      string
			ErrorDetail *struct{ Message string }
		}
		switch err := decoder.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.ErrorDetail != nil:
			return fmt.Errorf("docker: %s", message.ErrorDetail.Message)
		}
		if _, err := io.WriteString(log, message.Stream); err != nil {
			return err
		}
	}
}
