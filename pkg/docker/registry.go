package docker

import (
	"context"
	"net/http"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// FindImage makes sure that the engine has an image or could pull it, and pulls nothing.
func (c *Client) FindImage(ctx context.Context, name string) error {
	if has, err := c.HasImage(ctx, name); has || err != nil {
		return err
	}
	if err := c.call(ctx, http.MethodGet, "/distribution/"+name+"/json", nil, nil, nil); err != nil {
		return fault.Newf(fault.ErrNotFound, "the Docker engine has no image %q, and cannot pull it: %v", name, err)
	}
	return nil
}
