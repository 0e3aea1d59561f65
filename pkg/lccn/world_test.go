package lccn

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/outbound"
	"github.com/tutti-tosca/tutti/pkg/store"
)

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// openStore also returns what shuts the store down early.
func openStore(t *testing.T, dir string) (*store.Store, func()) {
	t.Helper()
	server, err := store.StartEmbedded(filepath.Join(dir, "data"))
	must(t, err)
	shut := sync.OnceFunc(server.Close)
	t.Cleanup(shut)
	s, err := store.Open(t.Context(), server.Conn(), filepath.Join(dir, "key"))
	must(t, err)
	return s, shut
}

func hubOn(t *testing.T, s *store.Store) *Hub {
	t.Helper()
	client, err := outbound.New([]string{"127.0.0.1"}, "")
	must(t, err)
	h := New(s, client, slog.New(slog.DiscardHandler))
	h.limits.firstPause, h.limits.lastPause = 10*time.Millisecond, 80*time.Millisecond
	t.Cleanup(h.Close)
	return h
}

// newHub returns one that has not been started.
func newHub(t *testing.T) *Hub {
	t.Helper()
	s, _ := openStore(t, t.TempDir())
	return hubOn(t, s)
}

func read(t *testing.T, body string) (*nfvv1.Subscription, error) {
	t.Helper()
	var parsed structpb.Struct
	must(t, parsed.UnmarshalJSON([]byte(body)))
	return readRequest(&parsed, 2)
}

func subscribe(t *testing.T, h *Hub, body string) (*nfvv1.Subscription, error) {
	t.Helper()
	s, err := read(t, body)
	if err != nil {
		return nil, err
	}
	s.Project, s.Root = "p", "https://tutti.example"
	return h.subscribe(t.Context(), s)
}

func event(id string) *nfvv1.Event {
	return &nfvv1.Event{Id: id, Time: timestamppb.Now(), Instance: &nfvv1.Instance{Project: "p", Id: "i"}}
}

func publish(t *testing.T, h *Hub, ids ...string) {
	t.Helper()
	for _, id := range ids {
		must(t, h.Publish(t.Context(), event(id)))
	}
}

// callback takes only POST, as ONAP's does.
type callback struct {
	*nfvv1.Subscription

	mu    sync.Mutex
	taken []string
}

// listen subscribes a callback, which answers each notification as told by its id.
func listen(t *testing.T, h *Hub, answer func(r *http.Request, id string) int) *callback {
	t.Helper()
	c := &callback{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ ID string }
		if json.NewDecoder(r.Body).Decode(&body) != nil {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		if user, password, _ := r.BasicAuth(); user != "me" || password != "hush" || r.Header.Get("Version") != "2.0.0" {
			t.Errorf("a notification came with %v", r.Header)
		}
		status := answer(r, body.ID)
		if status == http.StatusNoContent {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.taken = append(c.taken, body.ID)
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	var err error
	c.Subscription, err = subscribe(t, h, fmt.Sprintf(
		`{"callbackUri": %q, "authentication": {"authType": ["BASIC"], "paramsBasic": {"userName": "me", "password": "hush"}}}`, server.URL))
	must(t, err)
	return c
}

func accept(*http.Request, string) int { return http.StatusNoContent }

// gets waits for the last id, and checks that just these have been taken.
func (c *callback) gets(t *testing.T, ids ...string) {
	t.Helper()
	var taken []string
	eventually(t, "the last notification", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		taken = slices.Clone(c.taken)
		return slices.Contains(taken, ids[len(ids)-1])
	})
	if !slices.Equal(taken, ids) {
		t.Errorf("the callback took %q, want %q", taken, ids)
	}
}
