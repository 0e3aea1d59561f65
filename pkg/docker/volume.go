package docker

import (
	"context"
	"net/http"
)

// Volume is a named volume.
type Volume struct {
	Name   string
	Labels Labels
}

// Volumes lists the volumes that have the labels.
func (c *Client) Volumes(ctx context.Context, labels Labels) ([]Volume, error) {
	answer, err := get[struct{ Volumes []Volume }](ctx, c, "/volumes", labels.query())
	return answer.Volumes, err
}

// InspectVolume finds a volume by name.
func (c *Client) InspectVolume(ctx context.Context, name string) (Volume, error) {
	return get[Volume](ctx, c, "/volumes/"+name, nil)
}

// CreateVolume creates a volume. One that has the name already keeps its labels.
func (c *Client) CreateVolume(ctx context.Context, volume Volume) error {
	return c.call(ctx, http.MethodPost, "/volumes/create", nil, volume, nil)
}

// RemoveVolume removes a volume that no container uses.
func (c *Client) RemoveVolume(ctx context.Context, name string) error {
	return c.call(ctx, http.MethodDelete, "/volumes/"+name, nil, nil, nil)
}
