package machine

import (
	"cmp"
	"net"
	"net/netip"
	"path"
	"slices"
)

// Addresses takes the first IPv4 address of each kind. Where there is only one
// kind it serves as both, and loopback does where there is neither.
func Addresses() (private, public string, err error) {
	interfaces, err := net.Interfaces()
	var cards []card
	for _, i := range interfaces {
		addresses, failure := i.Addrs()
		cards, err = append(cards, card{i, addresses}), cmp.Or(err, failure)
	}
	private, public = choose(cards)
	return private, public, err
}

// card is a network interface with its addresses.
type card struct {
	net.Interface
	addresses []net.Addr
}

// leadsOut is false for a card that is down, and for the bridge that Docker or the
// like makes for its guests: no other machine reaches this one there.
func (c card) leadsOut() bool {
	bridges := []string{"docker*", "br-????????????", "podman*", "cni*", "virbr*", "lx[cd]br*", "incusbr*"}
	return c.Flags&net.FlagUp != 0 && !slices.ContainsFunc(bridges, func(pattern string) bool {
		matched, _ := path.Match(pattern, c.Name)
		return matched
	})
}

func choose(cards []card) (private, public string) {
	for _, c := range cards {
		if !c.leadsOut() {
			continue
		}
		for _, address := range c.addresses {
			prefix, _ := netip.ParsePrefix(address.String()) // what is not one has no IPv4 address
			switch ip := prefix.Addr(); {
			case !ip.Is4() || !ip.IsGlobalUnicast():
			case ip.IsPrivate():
				private = cmp.Or(private, ip.String())
			default:
				public = cmp.Or(public, ip.String())
			}
		}
	}
	private = cmp.Or(private, public, "127.0.0.1")
	return private, cmp.Or(public, private)
}
