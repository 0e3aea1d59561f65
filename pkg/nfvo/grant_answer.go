package nfvo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

type grantAnswer struct {
	status     int
	location   *url.URL
	retryAfter time.Duration
	body       []byte
}

// problem words the status, with the detail of a ProblemDetails.
func (a grantAnswer) problem() string {
	var details struct{ Title, Detail string }
	_ = json.Unmarshal(a.body, &details) // any other body says nothing
	return fmt.Sprintf("%.1000s (status %d)", cmp.Or(details.Detail, details.Title, http.StatusText(a.status)), a.status)
}

func (a grantAnswer) grant() (vnfm.Grant, error) {
	if a.status == http.StatusForbidden {
		return vnfm.Grant{}, fault.Newf(fault.ErrForbidden, "the NFV orchestrator refused the grant: %s", a.problem())
	}
	if a.status != http.StatusCreated && a.status != http.StatusOK {
		return vnfm.Grant{}, fmt.Errorf("the NFV orchestrator gave no grant: %s", a.problem())
	}
	var body struct {
		conditions
		ID string `json:"id"`
		// An array until edition 3.3.1, which has the map.
		Listed   []*structpb.Struct          `json:"vimConnections"`
		Mapped   map[string]*structpb.Struct `json:"vimConnectionInfo"`
		External []*structpb.Struct          `json:"extVirtualLinks"`
		Managed  []*structpb.Struct          `json:"extManagedVirtualLinks"`
	}
	// The decoder's error could quote a secret.
	if json.Unmarshal(a.body, &body) != nil || body.ID == "" {
		return vnfm.Grant{}, fmt.Errorf("the NFV orchestrator's answer is not a Grant with an id, in JSON of at most %d bytes", grantLimit)
	}
	if body.Mapped == nil {
		body.Mapped = map[string]*structpb.Struct{}
	}
	for i, connection := range body.Listed {
		body.Mapped[cmp.Or(connection.GetFields()["id"].GetStringValue(), strconv.Itoa(i))] = connection
	}
	return vnfm.Grant{ID: body.ID, VimConnections: body.Mapped, ExternalLinks: body.External, ManagedLinks: body.Managed, Unmet: body.unmet()}, nil
}

// conditions is the part of a Grant that says where resources must be made, and from what.
type conditions struct {
	Add    []grantInfo `json:"addResources"`
	Update []grantInfo `json:"updateResources"`
	Assets struct {
		Flavours []any `json:"computeResourceFlavours"`
		Images   []any `json:"softwareImages"`
	} `json:"vimAssets"`
}

type grantInfo struct {
	Zone        string `json:"zoneId"`
	Reservation string `json:"reservationId"`
	Group       string `json:"resourceGroupId"`
}

// unmet names all that are given. A provider's account fixes the zone and the tenant, and the VNFD the sizes and images.
func (c conditions) unmet() (names []string) {
	note := func(name string, given bool) {
		if given && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, info := range slices.Concat(c.Add, c.Update) {
		note("zoneId", info.Zone != "")
		note("reservationId", info.Reservation != "")
		note("resourceGroupId", info.Group != "")
	}
	note("vimAssets", len(c.Assets.Flavours)+len(c.Assets.Images) > 0)
	return names
}
