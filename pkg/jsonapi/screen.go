package jsonapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

const (
	// maxBody bounds a request, with all the messages of an upload.
	maxBody = 64 << 20
	// bodyTime is how long a request may take to arrive.
	bodyTime = 5 * time.Minute
	// refusalTime is how long net/http may wait for the start of a body that it discards.
	refusalTime = 10 * time.Second
)

// Screen judges a request by its path and headers. An error refuses it.
type Screen func(*http.Request) error

// before reads a request's body, once it has passed, and hands the request on.
func (screen Screen) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		// A deadline fails only on a connection that has gone, and then so does reading.
		control := http.NewResponseController(w)
		if err := screen(r); err != nil {
			_ = control.SetReadDeadline(time.Now().Add(refusalTime))
			writeError(w, err)
			return
		}
		_ = control.SetReadDeadline(time.Now().Add(bodyTime))
		body, err := readBody(w, r)
		if errors.As(err, new(*http.MaxBytesError)) {
			writeStatus(w, http.StatusRequestEntityTooLarge,
				status.Newf(codes.ResourceExhausted, "a request may have %d MiB; send larger ones by gRPC", maxBody>>20))
			return
		}
		if err != nil {
			writeError(w, fault.Newf(fault.ErrInvalid, "read the request: %w", err))
			return
		}
		// The deadline would end a stream of responses.
		_ = control.SetReadDeadline(time.Time{})
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}

// readBody drops a byte-order mark, and takes no body for an empty message.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxBody {
		return nil, &http.MaxBytesError{Limit: maxBody}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); len(body) == 0 {
		body = []byte("{}")
	}
	return body, err
}
