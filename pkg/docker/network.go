package docker

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
)

// DefaultNetwork names the bridge that every engine has.
const DefaultNetwork = "bridge"

// Network is a bridge network.
type Network struct {
	ID     string `json:",omitempty"`
	Name   string
	Driver string `json:",omitempty"`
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

// IPv4 returns the network's first IPv4 range, if it has one, and that range's gateway.
func (n Network) IPv4() (netip.Prefix, netip.Addr) {
	for _, subnet := range n.IPAM.Config {
		cidr, err := netip.ParsePrefix(subnet.Subnet)
		if err != nil || !cidr.Addr().Is4() {
			continue
		}
		if gateway, err := netip.ParseAddr(subnet.Gateway); err == nil {
			return cidr, gateway
		}
		// The engine does not always report a gateway that it chose itself.
		return cidr, cidr.Masked().Addr().Next()
	}
	return netip.Prefix{}, netip.Addr{}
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

// AddressesOn lists the addresses that containers have on a network of a name, or will have once they run.
func (c *Client) AddressesOn(ctx context.Context, network string) (addresses []string, err error) {
	all, err := get[[]struct {
		NetworkSettings struct{ Networks map[string]Endpoint }
	}](ctx, c, "/containers/json", url.Values{"all": {"1"}})
	for _, container := range all {
		if place := container.NetworkSettings.Networks[network]; place.IPAMConfig != nil && place.IPAMConfig.IPv4Address != "" {
			addresses = append(addresses, place.IPAMConfig.IPv4Address)
		} else if place.IPAddress != "" {
			addresses = append(addresses, place.IPAddress)
		}
	}
	return addresses, err
}

// ConnectNetwork puts a container on a network.
func (c *Client) ConnectNetwork(ctx context.Context, network, container string, endpoint Endpoint) error {
	return c.call(ctx, http.MethodPost, "/networks/"+network+"/connect", nil, struct {
		Container      string
		EndpointConfig Endpoint
	}{container, endpoint}, nil)
}

// JoinNetwork puts a container on a network of a name, unless it is there.
func (c *Client) JoinNetwork(ctx context.Context, network, container string, endpoint Endpoint) error {
	found, err := c.InspectContainer(ctx, container)
	if _, joined := found.NetworkSettings.Networks[network]; joined || err != nil {
		return err
	}
	return c.ConnectNetwork(ctx, network, container, endpoint)
}

// LeaveNetwork takes a container off a network of a name, if it is there.
func (c *Client) LeaveNetwork(ctx context.Context, network, container string) error {
	found, err := c.InspectContainer(ctx, container)
	if _, joined := found.NetworkSettings.Networks[network]; !joined {
		return err
	}
	return c.call(ctx, http.MethodPost, "/networks/"+network+"/disconnect", nil, struct{ Container string }{container}, nil)
}

// RemoveNetwork removes a network that no container is on.
func (c *Client) RemoveNetwork(ctx context.Context, id string) error {
	return c.call(ctx, http.MethodDelete, "/networks/"+id, nil, nil, nil)
}
