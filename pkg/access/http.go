package access

import (
	"errors"
	"net/http"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

// Require lets only those through who have a role in every project.
func (g *Gate) Require(role accessv1.Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{gate: g, rule: Rule{Role: role}, action: r.URL.Path, address: r.RemoteAddr, authorization: r.Header.Values(header)}
		switch err := v.admit(r.Context(), nil); {
		case err == nil:
			next.ServeHTTP(w, r.WithContext(withCaller(r.Context(), v.caller)))
		case errors.Is(err, fault.ErrUnauthenticated):
			w.Header().Set("WWW-Authenticate", scheme)
			http.Error(w, err.Error(), http.StatusUnauthorized)
		case errors.Is(err, fault.ErrForbidden):
			http.Error(w, err.Error(), http.StatusForbidden)
		default:
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})
}
