package reach

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// How long an agent is awaited, unless its account says.
const (
	machineWait   = 10 * time.Minute
	containerWait = time.Minute
)

// Account is one that makes machines.
type Account struct {
	Provider provider.Provider
	Reach    account.Reach
	// Containers says that its machines are containers on this one.
	Containers bool
	// Endpoints are the settings that say where its cloud is, if that is not a public one.
	Endpoints provider.Settings
	// Mask hides its secrets in what its cloud has said.
	Mask func(string) string
}

func (a Account) wait() time.Duration {
	if a.Containers {
		return cmp.Or(a.Reach.Wait, containerWait)
	}
	return cmp.Or(a.Reach.Wait, machineWait)
}

// isHere is whether the cloud is on this machine, as a stand-in is.
func (a Account) isHere() bool {
	for _, text := range a.Endpoints {
		if endpoint, err := url.Parse(text); err != nil || !isLoopback(endpoint.Hostname()) {
			return false
		}
	}
	return len(a.Endpoints) > 0
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && (ip.IsLoopback() || ip.IsUnspecified()) || strings.EqualFold(host, "localhost")
}
