// Package jsonapi offers the public gRPC API as JSON over HTTP, with its OpenAPI document.
// Both are generated from the protos, and each method is a POST to its full name.
package jsonapi

import (
	"context"
	_ "embed" // for the document
	"io"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	accessgw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/access/v1"
	accountgw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/account/v1"
	backupgw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/backup/v1"
	changegw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/change/v1"
	eventsgw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/events/v1"
	fleetgw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/fleet/v1"
	notifygw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/notify/v1"
	orchestratorgw "github.com/tutti-tosca/tutti/pkg/gen/gateway/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
)

//go:embed gen/tutti.swagger.json
var document string

// Mount adds the methods and the document to a mux. Calls go to conn, with the
// Authorization header as their only metadata from the client.
func Mount(ctx context.Context, mux *http.ServeMux, conn *grpc.ClientConn, screen Screen) error {
	gateway := newGateway()
	for service, register := range map[string]func(context.Context, *runtime.ServeMux, *grpc.ClientConn) error{
		"tutti.access.v1.AccessService":             accessgw.RegisterAccessServiceHandler,
		"tutti.account.v1.AccountService":           accountgw.RegisterAccountServiceHandler,
		"tutti.backup.v1.BackupService":             backupgw.RegisterBackupServiceHandler,
		"tutti.change.v1.ChangeService":             changegw.RegisterChangeServiceHandler,
		"tutti.events.v1.EventService":              eventsgw.RegisterEventServiceHandler,
		"tutti.fleet.v1.FleetService":               fleetgw.RegisterFleetServiceHandler,
		"tutti.notify.v1.NotifyService":             notifygw.RegisterNotifyServiceHandler,
		"tutti.orchestrator.v1.OrchestratorService": orchestratorgw.RegisterOrchestratorServiceHandler,
	} {
		if err := register(ctx, gateway, conn); err != nil {
			return err
		}
		mux.Handle("POST /"+service+"/", screen.before(gateway))
	}
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, document)
	})
	return nil
}

func newGateway() *runtime.ServeMux {
	noHeader := func(string) (string, bool) { return "", false }
	return runtime.NewServeMux(
		// Unlike the default, this refuses a misspelt field.
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &runtime.JSONPb{
			MarshalOptions: protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true},
		}),
		// The gateway passes Authorization on regardless.
		runtime.WithIncomingHeaderMatcher(noHeader), runtime.WithOutgoingHeaderMatcher(noHeader),
		// These would read the body of `curl -d` as a form.
		runtime.WithDisablePathLengthFallback(), runtime.WithDisableHTTPMethodOverride(),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeError(w, err)
		}),
		runtime.WithStreamErrorHandler(func(_ context.Context, err error) *status.Status { return rpc.ToStatus(err) }),
	)
}

func writeError(w http.ResponseWriter, err error) {
	s := rpc.ToStatus(err)
	writeStatus(w, runtime.HTTPStatusFromCode(s.Code()), s)
}

func writeStatus(w http.ResponseWriter, code int, s *status.Status) {
	body, err := protojson.Marshal(s.Proto())
	if err != nil { // The message is not UTF-8.
		body, _ = protojson.Marshal(status.New(s.Code(), s.Code().String()).Proto())
	}
	if code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(body)
}
