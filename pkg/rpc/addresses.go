package rpc

import (
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/resolver"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

const (
	listScheme = "tutti"
	// lookupInterval is how soon a server that was added to a DNS name gets calls.
	lookupInterval = 5 * time.Second
)

// SplitAddresses reads addresses of the form HOST:PORT, separated by commas.
func SplitAddresses(list string) (addresses []string, err error) {
	for address := range strings.SplitSeq(list, ",") {
		if address = strings.TrimSpace(address); address == "" {
			continue
		}
		if host, port, err := net.SplitHostPort(address); err != nil || host == "" || port == "" || strings.Contains(address, "/") {
			return nil, fault.Newf(fault.ErrInvalid, "the address %q is not of the form HOST:PORT", address)
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		return nil, fault.Newf(fault.ErrInvalid, "an address of the form HOST:PORT is needed")
	}
	return addresses, nil
}

func stateOf(addresses []string) (state resolver.State) {
	for _, address := range addresses {
		state.Endpoints = append(state.Endpoints, resolver.Endpoint{Addresses: []resolver.Address{{Addr: address}}})
	}
	return state
}

// lookup keeps turning names into all their IP addresses. gRPC's own resolver takes
// one name, and asks again only when a connection breaks.
type lookup []string

func (lookup) Scheme() string { return listScheme }

func (l lookup) Build(_ resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for ticks := time.Tick(lookupInterval); ; {
			_ = conn.UpdateState(stateOf(l.expand(ctx))) // the next tick tries again
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}()
	return stopLookup(stop), nil
}

// expand keeps a name that has no address, so that dialling it says why.
func (l lookup) expand(ctx context.Context) (all []string) {
	for _, address := range l {
		host, port, _ := net.SplitHostPort(address)
		ips, err := net.DefaultResolver.LookupHost(ctx, host)
		if err != nil {
			all = append(all, address)
		}
		for _, ip := range ips {
			all = append(all, net.JoinHostPort(ip, port))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

type stopLookup func()

func (stopLookup) ResolveNow(resolver.ResolveNowOptions) {}
func (s stopLookup) Close()                              { s() }
