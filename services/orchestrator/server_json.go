package orchestrator

import (
	"context"
	"net/http"

	"google.golang.org/grpc/metadata"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/jsonapi"
)

func (s *server) mountJSON(ctx context.Context) error {
	return jsonapi.Mount(ctx, s.mux, s.loopback(), s.screenJSON)
}

// screenJSON refuses a stranger as the gRPC port does, before the request is read.
func (s *server) screenJSON(r *http.Request) error {
	if !s.serving() {
		return errNotReady
	}
	headers := metadata.MD{"authorization": r.Header.Values("Authorization"), originHeader: {r.RemoteAddr}}
	screen := s.config.Telemetry.Counting(s.service.gate.Screen)
	known, err := screen(fromOrigin(metadata.NewIncomingContext(r.Context(), headers)), r.URL.Path)
	if err == nil && !known {
		return fault.Newf(fault.ErrNotFound, "there is no such method; /openapi.json lists them")
	}
	return err
}
