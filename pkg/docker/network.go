package docker

import (
	"context"
	"net/http"
)

// Network is a bridge network.
type Network struct {
	ID   string `json:",omitempty"`
	Name string
	// Internal networks have no route to the outside.
	Internal   bool
	EnableIPv6 bool
	Labels     Labels
	IPAM       struct{ Config []Subnet }
}

// Subnet is a network's range of addresses.
type Subnet struct {
	Subnet  string `json:",omitempty"`
	Gateway string `json:",omitempty"`
}

// Networks lists the networks that have the labels.
func (c *Client) Networks(ctx context.Context, labels Labels) ([]Network, error) {
	return get[[]Network](ctx, c, "/networks", labels.query())
}

// InspectNetwork finds a network by name or id.
func (c *Client) InspectNetwork(ctx context.Context, id string) (Network, error) {
	return get[Network](ctx, c, "/networks/"+id, nil)
}

// CreateNetwork returns the id of a new network, whose name must be free.
func (c *Client) CreateNetwork(ctx context.Context, network Network) (string, error) {
	var created struct{ ID string }
	err := c.call(ctx, http.MethodPost, "/networks/create", nil, struct {
		Network
		CheckDuplicate bool
	}{network, true}, &created)
	return created.ID, err
}

// ConnectNetwork puts a container on a network.
func (c *Client) ConnectNetwork(ctx context.Context, network, container string, endpoint Endpoint) error {
	return c.call(ctx, http.MethodPost, "/networks/"+network+"/connect", nil, struct {
		Container      string
		EndpointConfig Endpoint
	}{container, endpoint}, nil)
}

// RemoveNetwork removes a network that no container is on.
func (c *Client) RemoveNetwork(ctx context.Context, id string) error {
	return c.call(ctx, http.MethodDelete, "/networks/"+id, nil, nil, nil)
}
