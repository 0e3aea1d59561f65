package cloudstack

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

func TestOnlyWhatIsSafeIsSentAgain(t *testing.T) {
	for _, c := range []struct {
		command      string
		status, sent int
		want         error
	}{
		{"listZones", 429, 2, nil},
		{"createVolume", 429, 2, nil},
		{"listZones", 502, 2, nil},
		{"createVolume", 502, 1, fault.ErrUnavailable},
		{"listZones", 401, 1, fault.ErrUnauthenticated},
		{"createVolume", 532, 1, fault.ErrRefused},
	} {
		var sent atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if sent.Add(1) == 1 {
				w.WriteHeader(c.status)
			}
			fmt.Fprintf(w, `{"errorresponse": {"errorcode": %d, "errortext": "no, c2VjcmV0"}}`, c.status)
		}))
		err := newClient(server.URL, "key", "secret").call(t.Context(), c.command, params{"userdata": "c2VjcmV0"}, nil)
		server.Close()
		if !errors.Is(err, c.want) || int(sent.Load()) != c.sent || err != nil && !strings.Contains(err.Error(), "no, ***") {
			t.Errorf("%+v: got %v after %d requests", c, err, sent.Load())
		}
	}
}

func TestAWebPageIsBlamedOnTheEndpointButAProxysFailureIsNot(t *testing.T) {
	for status, blamed := range map[int]bool{http.StatusOK: true, http.StatusNotFound: true, http.StatusBadGateway: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, "<html></html>")
		}))
		err := newClient(server.URL, "key", "secret").call(t.Context(), "createVolume", params{}, nil)
		server.Close()
		if err == nil || strings.Contains(err.Error(), "ends in /client/api") != blamed {
			t.Errorf("status %d: got %v", status, err)
		}
	}
}

func TestAnEndpointMustBeAURL(t *testing.T) {
	if _, err := open(provider.Settings{"endpoint": "cloud.invalid/client/api"}); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
