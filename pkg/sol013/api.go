// Package sol013 has what all of ETSI NFV's REST APIs share, as SOL013 gives it:
// versions, ProblemDetails, filters, attribute selectors, paging and authorisation.
package sol013

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/access"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

// Handler answers a request that has been admitted. An error that it returns before
// it has written anything becomes ProblemDetails, by its fault kind.
type Handler func(w http.ResponseWriter, r *http.Request, call Call) error

// Call is what a request's token and path have settled.
type Call struct {
	Project string
	// Root is absolute, has no slash at its end, and is the same for every request.
	Root string
	// Major is the version in the path.
	Major uint32
}

// API routes the requests of all the APIs. Handlers are added before it serves.
type API struct {
	gate    *access.Gate
	root    string
	log     *slog.Logger
	mux     *http.ServeMux
	origins *http.CrossOriginProtection
	served  []edition
}

// New returns an API that has only the token endpoint. Its links start with root.
func New(gate *access.Gate, root string, log *slog.Logger) *API {
	a := &API{gate: gate, root: root, log: log, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection()}
	a.mux.HandleFunc("POST /oauth/token", a.issueToken)
	return a
}

// Prefixes lists the paths under which an API answers.
func Prefixes() []string { return []string{"/oauth/", "/vnflcm/", "/vnfpkgm/"} }

// Handle serves those who have a role. The pattern is one of http.ServeMux, such as
// "GET /vnflcm/v1/subscriptions". The first of an API's also adds its api_versions.
func (a *API) Handle(pattern string, role accessv1.Role, h Handler) {
	_, path, _ := strings.Cut(pattern, " ")
	e := editionAt(path)
	a.announce(e)
	a.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		reply := &reply{ResponseWriter: w}
		err := a.gate.Visit(r, role, func(ctx context.Context, project string) error {
			if err := e.negotiate(r); err != nil {
				return err
			}
			return h(reply, r.WithContext(ctx), Call{Project: project, Root: a.root, Major: e.major})
		})
		if err == nil {
			return
		}
		if reply.begun || !errors.As(err, new(*problem)) && statusOf(err) == http.StatusInternalServerError {
			a.log.Warn("cannot answer a request", "route", pattern, "error", err)
		}
		if reply.begun {
			// Half a reply must not pass for a whole one.
			panic(http.ErrAbortHandler)
		}
		WriteProblem(w, r, err)
	})
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setCommonHeaders(w, r)
	// A browser adds the Basic credentials that it knows to any site's request.
	if a.origins.Check(r) != nil {
		WriteProblem(w, r, Problem(http.StatusForbidden, "a page of another site may not make this request"))
		return
	}
	fallback, pattern := a.mux.Handler(r)
	if pattern != "" {
		a.mux.ServeHTTP(w, r)
		return
	}
	said := headersOnly{}
	fallback.ServeHTTP(said, r)
	if allowed := said.Header().Get("Allow"); allowed != "" {
		w.Header().Set("Allow", allowed)
		WriteProblem(w, r, Problem(http.StatusMethodNotAllowed, "this resource takes only %s", allowed))
		return
	}
	WriteProblem(w, r, Problem(http.StatusNotFound, "there is no resource at this path"))
}

func setCommonHeaders(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if e := editionAt(r.URL.Path); e.version != "" {
		w.Header().Set("Version", e.version)
	}
}

// reply knows whether it is too late for ProblemDetails.
type reply struct {
	http.ResponseWriter
	begun bool
}

func (r *reply) WriteHeader(status int) {
	r.begun = true
	r.ResponseWriter.WriteHeader(status)
}

func (r *reply) Write(data []byte) (int, error) {
	r.begun = true
	return r.ResponseWriter.Write(data)
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// headersOnly is a ResponseWriter that drops the rest.
type headersOnly http.Header

func (h headersOnly) Header() http.Header          { return http.Header(h) }
func (headersOnly) WriteHeader(int)                {}
func (headersOnly) Write(data []byte) (int, error) { return len(data), nil }
