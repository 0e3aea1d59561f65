package sol013

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

// edition is a major version of an API.
type edition struct {
	name  string
	major uint32
	// version is the highest that is served.
	version string
	// anyVersion means that the path names no major version.
	anyVersion bool
}

// editionAt gives a path that has no known major version the latest.
func editionAt(path string) edition {
	name, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch major, _, _ := strings.Cut(rest, "/"); {
	case name == "oauth":
		return edition{}
	case major == "v1":
		return edition{name: name, major: 1, version: Version(1)}
	default:
		return edition{name: name, major: 2, version: Version(2), anyVersion: major != "v2"}
	}
}

// Version returns the highest that is served of a major version: that of SOL003 2.6.1, or of 3.3.1.
func Version(major uint32) string {
	if major == 1 {
		return "1.3.0"
	}
	return "2.0.0"
}

// negotiate refuses a request for a version or a media type that is not served.
// Real callers leave the version out, though clause 9.4 asks for it.
func (e edition) negotiate(r *http.Request) error {
	if asked := r.Header.Get("Version"); asked != "" && !e.anyVersion && !e.covers(asked) {
		return Problem(http.StatusNotAcceptable, "version %.40q is not served at this path; ask for %s, or leave out the header Version", asked, e.version)
	}
	// Packages are also served as files, of any type.
	if e.name != "vnfpkgm" && !acceptsJSON(r) {
		return Problem(http.StatusNotAcceptable, "replies are %s, which the header Accept does not allow", jsonType)
	}
	return nil
}

// covers holds for earlier minor versions too, which clause 9.2 makes compatible.
func (e edition) covers(asked string) bool {
	want, have := numbersOf(asked), numbersOf(e.version)
	return want != nil && want[0] == have[0] && want[1] <= have[1]
}

func numbersOf(version string) []uint {
	numbers := make([]uint, 3)
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &numbers[0], &numbers[1], &numbers[2]); err != nil {
		return nil
	}
	return numbers
}

// announce adds an edition's api_versions, and that of its API, unless they are there.
func (a *API) announce(e edition) {
	if e.anyVersion || slices.Contains(a.served, e) {
		return
	}
	first := !slices.ContainsFunc(a.served, func(other edition) bool { return other.name == e.name })
	a.served = append(a.served, e)
	a.Handle(fmt.Sprintf("GET /%s/v%d/api_versions", e.name, e.major), accessv1.Role_ROLE_VIEWER, a.listVersions)
	if first {
		a.Handle("GET /"+e.name+"/api_versions", accessv1.Role_ROLE_VIEWER, a.listVersions)
	}
}

func (a *API) listVersions(w http.ResponseWriter, r *http.Request, call Call) error {
	if r.URL.RawQuery != "" {
		return Problem(http.StatusBadRequest, "api_versions takes no query")
	}
	asked := editionAt(r.URL.Path)
	var versions []any
	for _, e := range a.served {
		if e == asked || asked.anyVersion && e.name == asked.name {
			versions = append(versions, map[string]any{"version": e.version, "isDeprecated": false})
		}
	}
	return WriteJSON(w, http.StatusOK, map[string]any{
		"uriPrefix": call.Root + strings.TrimSuffix(r.URL.Path, "/api_versions"), "apiVersions": versions,
	})
}
