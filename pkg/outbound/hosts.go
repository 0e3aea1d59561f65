package outbound

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// host is compared by its name, not by what that resolves to. No port means any.
type host struct{ name, port string }

func parseHost(text string) (host, error) {
	if _, err := netip.ParseAddr(text); err == nil {
		return host{name: strings.ToLower(text)}, nil
	}
	if address, ok := parseURL(text); ok {
		return hostOf(address), nil
	}
	address, ok := parseURL("http://" + text)
	if !ok || address.Host != text || strings.ContainsAny(text, "*,") {
		return host{}, fmt.Errorf("%q is no host: write HOST or HOST:PORT", text)
	}
	return host{strings.ToLower(address.Hostname()), address.Port()}, nil
}

func parseURL(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && address.Hostname() != "" && (address.Scheme == "http" || address.Scheme == "https")
}

func hostOf(address *url.URL) host {
	port := "443"
	if address.Scheme == "http" {
		port = "80"
	}
	return host{strings.ToLower(address.Hostname()), cmp.Or(address.Port(), port)}
}

// Check returns fault.ErrInvalid for an address that the client would not call.
func (c *Client) Check(text string) error {
	address, ok := parseURL(text)
	if !ok {
		return fault.Newf(fault.ErrInvalid, "the address is no absolute http or https URL")
	}
	if address.User != nil {
		return fault.Newf(fault.ErrInvalid, "the address of %s holds credentials: give them separately", address.Host)
	}
	wanted := hostOf(address)
	if !slices.Contains(c.hosts, wanted) && !slices.Contains(c.hosts, host{name: wanted.name}) {
		return fault.Newf(fault.ErrInvalid, "%s is not among the hosts that this server may call", address.Host)
	}
	return nil
}
