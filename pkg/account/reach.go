package account

import (
	"net/netip"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// The ways in which a machine's agent connects.
const (
	Dial   = "dial"
	Tunnel = "tunnel"
)

// maxWait is about as long as a new machine tries to download its agent.
const maxWait = 24 * time.Hour

// Reach is what the [Common] settings say. What they leave open is zero.
type Reach struct {
	Way     string
	Sources []netip.Prefix
	Wait    time.Duration
}

// ParseReach reads the [Common] settings.
func ParseReach(settings provider.Settings) (r Reach, err error) {
	if r.Way = settings["reach"]; r.Way != "" && r.Way != Dial && r.Way != Tunnel {
		return r, fault.Newf(fault.ErrInvalid, "reach must be dial or tunnel")
	}
	if text := settings["agent_wait"]; text != "" {
		if r.Wait, err = time.ParseDuration(text); err != nil || r.Wait <= 0 || r.Wait > maxWait {
			return r, fault.Newf(fault.ErrInvalid, "agent_wait must be a time, such as 10m, of at most %.0fh", maxWait.Hours())
		}
	}
	if settings["ssh_sources"] == "" {
		return r, nil
	}
	for text := range strings.SplitSeq(settings["ssh_sources"], ",") {
		source, err := netip.ParsePrefix(strings.TrimSpace(text))
		if err != nil {
			return r, fault.Newf(fault.ErrInvalid, "ssh_sources must be CIDRs with commas, such as 203.0.113.0/24,198.51.100.7/32")
		}
		r.Sources = append(r.Sources, source.Masked())
	}
	return r, nil
}
