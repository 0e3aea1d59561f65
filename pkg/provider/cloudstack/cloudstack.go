// Package cloudstack is the provider for Apache CloudStack's advanced zones.
//
// CloudStack tags an object in a second call, so each kind has a way to find one that
// a crash left untagged. Machines, networks and volumes have a name that comes from
// their owner. Rules and addresses have no name, and are announced by a note.
package cloudstack

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// Kind describes CloudStack accounts.
func Kind() provider.Kind {
	return provider.Kind{
		Name: "cloudstack",
		Settings: []provider.Setting{
			{Name: "endpoint", Help: "the API's URL, such as https://cloud.example.com/client/api", Required: true},
			{Name: "api_key", Help: "the user's API key", Required: true, Secret: true},
			{Name: "secret_key", Help: "the user's secret key", Required: true, Secret: true},
			{Name: "zone", Help: "the zone's name or ID, if there are several", Locates: true},
			{Name: "project_id", Help: "the ID of the CloudStack project to work in", Locates: true},
			{Name: "network", Help: "the default network's name or ID, if there are several"},
			{Name: "network_offering", Help: "the name or ID of the offering for new networks"},
			{Name: "disk_offering", Help: "the name or ID of the offering for new volumes"},
		},
		Open: open,
	}
}

// account is a Provider.
type account struct {
	*client
	settings provider.Settings
	zoneID   atomic.Pointer[string]
}

func open(settings provider.Settings) (provider.Provider, error) {
	// Package account checks only what looks like a URL.
	if !strings.Contains(settings["endpoint"], "://") {
		return nil, fault.Newf(fault.ErrInvalid, "endpoint must be a URL such as https://cloud.example.com/client/api")
	}
	return &account{client: newClient(settings["endpoint"], settings["api_key"], settings["secret_key"]), settings: settings}, nil
}

// scoped confines a call to the account's project, if it has one.
func (a *account) scoped(p params) params {
	if id := a.settings["project_id"]; id != "" {
		p["projectid"] = id
	}
	return p
}

// zone returns the ID of the zone in which all is made.
func (a *account) zone(ctx context.Context) (string, error) {
	if id := a.zoneID.Load(); id != nil {
		return *id, nil
	}
	zones, err := list[item](ctx, a.client, "listZones", "zone", params{})
	if err != nil {
		return "", err
	}
	if a.settings["zone"] == "" && len(zones) != 1 {
		return "", fault.Newf(fault.ErrInvalid, "the account's zone setting must name one of CloudStack's zones: %s", names(zones))
	}
	if want := a.settings["zone"]; want != "" {
		zone, err := named("zone", want, zones)
		if err != nil {
			return "", err
		}
		zones = []item{zone}
	}
	a.zoneID.Store(&zones[0].ID)
	return zones[0].ID, nil
}
