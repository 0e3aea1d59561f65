package nfvo

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/outbound"
)

// maxPackageInfo is the most bytes of an answer about packages.
const maxPackageInfo = 16 << 20

// Packages reads VNF packages from the NFV orchestrator.
type Packages struct {
	root   string
	client *outbound.Client
}

// NewPackages returns a reader for the NFV orchestrator at an API root.
func NewPackages(root string, client *outbound.Client) *Packages {
	return &Packages{strings.TrimRight(root, "/"), client}
}

type packageInfo struct {
	ID               string `json:"id"`
	VnfdID           string `json:"vnfdId"`
	OperationalState string `json:"operationalState"`
}

// OpenPackage returns the id and the archive of a VNFD's package. It asks as
// version 2 of the API has it, and then as ONAP serves version 1.
func (p *Packages) OpenPackage(ctx context.Context, vnfdID string) (string, io.ReadCloser, error) {
	var info packageInfo
	resource := "/vnfpkgm/v2/onboarded_vnf_packages/" + pathSegment(vnfdID)
	err := p.read(ctx, resource, &info)
	if errors.Is(err, fault.ErrNotFound) || err == nil && info.VnfdID != vnfdID {
		info, err = p.search(ctx, vnfdID)
		resource = "/vnfpkgm/v1/vnf_packages/" + pathSegment(info.ID)
	}
	switch {
	case errors.Is(err, fault.ErrNotFound), err == nil && info.ID == "":
		return "", nil, fault.Newf(fault.ErrNotFound, "the NFV orchestrator has no package with the VNFD %q", vnfdID)
	case err != nil:
		return "", nil, err
	case info.OperationalState == "DISABLED":
		return "", nil, fault.Newf(fault.ErrRefused, "the NFV orchestrator's package %s is disabled", info.ID)
	}
	archive, err := p.get(ctx, resource+"/package_content", "application/zip")
	return info.ID, archive, err
}

// pathSegment also keeps "." and ".." from meaning a folder.
func pathSegment(text string) string {
	if text == "." || text == ".." {
		return strings.ReplaceAll(text, ".", "%2E")
	}
	return url.PathEscape(text)
}

// search checks the answer, since an NFV orchestrator may ignore the filter.
func (p *Packages) search(ctx context.Context, vnfdID string) (packageInfo, error) {
	value := vnfdID
	if strings.ContainsAny(value, ",)'") {
		value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	var listed []packageInfo
	err := p.read(ctx, "/vnfpkgm/v1/vnf_packages?"+url.Values{"filter": {"(eq,vnfdId," + value + ")"}}.Encode(), &listed)
	for _, info := range listed {
		if info.VnfdID == vnfdID {
			return info, err
		}
	}
	return packageInfo{}, err
}

func (p *Packages) read(ctx context.Context, resource string, into any) error {
	body, err := p.get(ctx, resource, "application/json")
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxPackageInfo)).Decode(into); err != nil {
		return fault.Newf(fault.ErrUnavailable, "the NFV orchestrator's answer about packages cannot be read: %w", err)
	}
	return nil
}

func (p *Packages) get(ctx context.Context, resource, accept string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.root+resource, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	if strings.HasPrefix(resource, "/vnfpkgm/v2/") {
		request.Header.Set("Version", "2.1.0")
	}
	response, err := p.client.Do(request)
	if err != nil {
		return nil, fault.Newf(fault.ErrUnavailable, "cannot ask the NFV orchestrator for the package: %s", err.Error())
	}
	kind := fault.ErrUnavailable
	switch response.StatusCode {
	case http.StatusOK:
		return response.Body, nil
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented:
		kind = fault.ErrNotFound
	}
	_ = response.Body.Close()
	return nil, fault.Newf(kind, "the NFV orchestrator answered %d %s when asked for the package", response.StatusCode, http.StatusText(response.StatusCode))
}
