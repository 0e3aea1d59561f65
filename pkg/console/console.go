// Package console is the web console. It renders pages on the server, and is an
// ordinary client of the public API: roles, projects, masking and the audit record
// hold for it as they do for the CLI.
package console

import (
	"net/http"

	"google.golang.org/grpc"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// Root is the path under which the console is served.
const Root = "/ui/"

// keyed comes before a key, under which lie the pages of whoever has been admitted. Browsers send
// a host's cookies to all its ports, but tell no other port of a path.
const keyed = Root + "k/"

const (
	maxFormSize   = 64 << 10
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Admission decides who may see pages. It is a Local or Sessions.
type Admission interface {
	// admit returns errStranger, or prepares the visit for calling the API.
	admit(*visit) error
	// refuse answers a stranger, or one whom the API no longer knows.
	refuse(http.ResponseWriter, *visit, error)
	routes(*console)
}

// Config is what a console is wired to.
type Config struct {
	Admission Admission
	// Project is shown until another is chosen. Empty means the token's, or else the default one.
	Project string
}

// clients are the parts of the public API that pages use.
type clients struct {
	Access       accessv1.AccessServiceClient
	Change       changev1.ChangeServiceClient
	Events       eventsv1.EventServiceClient
	Fleet        fleetv1.FleetServiceClient
	Orchestrator orchestratorv1.OrchestratorServiceClient
}

type console struct {
	clients
	config Config
	mux    *http.ServeMux
}

// New returns the handler of "/" and of all under Root. The connection's errors must
// have the kinds of package fault, as those of rpc.Dial do.
func New(conn grpc.ClientConnInterface, config Config) http.Handler {
	c := &console{config: config, mux: http.NewServeMux(), clients: clients{
		Access:       accessv1.NewAccessServiceClient(conn),
		Change:       changev1.NewChangeServiceClient(conn),
		Events:       eventsv1.NewEventServiceClient(conn),
		Fleet:        fleetv1.NewFleetServiceClient(conn),
		Orchestrator: orchestratorv1.NewOrchestratorServiceClient(conn),
	}}
	c.routes()
	return withSecurityHeaders(http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(c.mux, maxFormSize)))
}

func withSecurityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
