package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// cluster is three NATS servers in this process.
type cluster struct {
	*testing.T
	servers map[string]*server.Server
	keyFile string
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	t.Parallel()
	c := &cluster{T: t, servers: map[string]*server.Server{}, keyFile: filepath.Join(t.TempDir(), "key")}
	// JetStream wants a route from the start, and the first server has nobody to name yet.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { silent.Close() })
	route := silent.Addr().String()
	for _, name := range []string{"a", "b", "c"} {
		s, err := server.NewServer(&server.Options{
			ServerName: name, Host: "127.0.0.1", Port: -1, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: -1}, Routes: server.RoutesFromStr("nats://" + route),
		})
		must(t, err)
		s.Start()
		t.Cleanup(func() { c.stop(name) })
		if c.servers[name] = s; !s.ReadyForConnections(time.Minute) {
			t.Fatal("a server did not start")
		}
		route = s.ClusterAddr().String()
	}
	return c
}

func (c *cluster) stop(name string) {
	c.servers[name].Shutdown()
	c.servers[name].WaitForShutdown()
}

func (c *cluster) open(via string, copies int, options ...nats.Option) *Store {
	c.Helper()
	conn, err := Connect(c.servers[via].ClientURL(), options...)
	must(c.T, err)
	c.Cleanup(conn.Close)
	s, err := Open(c.Context(), conn, c.keyFile, WithCopies(copies))
	must(c.T, err)
	return s
}

func (c *cluster) leader(log *Log) string {
	c.Helper()
	for ; c.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
		for name, s := range c.servers {
			if s.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, nameOf(log.stream)) {
				return name
			}
		}
	}
	return ""
}

func TestCopiesAreRaisedAndOutliveAServer(t *testing.T) {
	c := startCluster(t)
	must(t, c.open("a", 1).Log(shop).Append(t.Context(), entry("one copy", true), nil))
	c.open("a", 3)
	s := c.open("a", 1)
	streams := s.js.ListStreams(t.Context())
	count := 0
	for info := range streams.Info() {
		if count++; info.Config.Replicas != 3 || info.Config.Storage != jetstream.FileStorage {
			t.Errorf("%s has %d copies in %v storage", info.Config.Name, info.Config.Replicas, info.Config.Storage)
		}
	}
	if streams.Err() != nil || count <= shards {
		t.Fatalf("listed %d streams: %v", count, streams.Err())
	}

	log := s.Log(shop)
	_, err := log.Latest(t.Context())
	must(t, err)
	must(t, log.Append(t.Context(), entry("three copies", false), nil))
	must(t, s.PutBlob(t.Context(), digest.Of([]byte("blob")), strings.NewReader("blob")))
	c.stop(c.leader(log))
	must(t, log.Append(t.Context(), entry("two left", false), nil))
	if texts, err := readBack(t, s.Log(shop)); !slices.Equal(texts, []string{"one copy", "three copies", "two left"}) {
		t.Errorf("the log holds %q (%v)", texts, err)
	}
	for content, want := range map[string]bool{"blob": true, "other": false} {
		if has, err := s.HasBlob(t.Context(), digest.Of([]byte(content))); has != want || err != nil {
			t.Errorf("HasBlob(%s) = %v, %v", content, has, err)
		}
	}
}

func TestTooFewServersAreRefused(t *testing.T) {
	single := start(t, t.TempDir())
	_, err := Open(t.Context(), single.conn, filepath.Join(single.dir, "key"), WithCopies(3))
	wantError(t, err, "3 copies of the data need as many NATS servers")

	c := startCluster(t)
	conn := c.open("a", 3).conn
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	_, err = Open(ctx, conn, c.keyFile, WithCopies(5))
	wantError(t, err, "5 copies of the data need as many NATS servers")
}

func TestLeaderWithoutAMajorityIsNotBelieved(t *testing.T) {
	c := startCluster(t)
	leader := c.leader(c.open("a", 3).Log(shop))
	s := c.open(leader, 3)
	former, log := s.Log(shop), s.Log(shop)
	must(t, log.Append(t.Context(), entry("", true), nil))
	must(t, log.Verify(t.Context()))
	must(t, log.Verify(t.Context()))
	if err := former.Verify(t.Context()); !errors.Is(err, ErrConflict) {
		t.Errorf("a former owner's Verify gave %v", err)
	}
	for name := range c.servers {
		if name != leader {
			c.stop(name)
		}
	}
	for name, read := range map[string]func(context.Context) error{
		"Verify":  log.Verify,
		"Summary": func(ctx context.Context) error { _, err := s.Summary(ctx, shop); return err },
		"a blob":  func(ctx context.Context) error { return s.GetMessage(ctx, digest.Of(nil), &modelv1.Pools{}) },
		"a row": func(ctx context.Context) error {
			_, err := TableOf[*modelv1.Pools](s, "test").Get(ctx, "default", "row")
			return err
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		if err := read(ctx); !errors.Is(err, fault.ErrUnavailable) {
			t.Errorf("%s gave %v, want no answer", name, err)
		}
		cancel()
	}
}

// lossy drops the next acknowledgement of a write to a stream, and then calls lost.
type lossy struct {
	net.Conn
	stream atomic.Pointer[string]
	lost   func()
}

func (l *lossy) Dial(network, address string) (_ net.Conn, err error) {
	l.Conn, err = net.Dial(network, address)
	return l, err
}

func (l *lossy) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	if stream := l.stream.Load(); stream != nil && strings.Contains(string(p[:n]), `{"stream":"`+*stream) {
		l.stream.Store(nil)
		l.lost()
		return l.Read(p)
	}
	return n, err
}

func TestWriteWhoseAnswerIsLostCountsOnce(t *testing.T) {
	c := startCluster(t)
	link := &lossy{}
	s, rival := c.open("a", 3, nats.SetCustomDialer(link)), c.open("b", 3)
	lose := func(stream string, then func()) {
		link.lost = then
		link.stream.Store(&stream)
	}
	add := func(s *Store, name string) error {
		return TableOf[*modelv1.Pools](s, "test").Change(t.Context(), "default", "row", func(row *modelv1.Pools) (*modelv1.Pools, error) {
			return &modelv1.Pools{Names: append(row.GetNames(), name)}, nil
		})
	}

	log := s.Log(shop)
	lose(nameOf(log.stream), func() {})
	must(t, log.Append(t.Context(), entry("unanswered", true), nil))
	must(t, log.Append(t.Context(), entry("next", false), nil))
	if texts, _ := readBack(t, rival.Log(shop)); !slices.Equal(texts, []string{"unanswered", "next"}) || link.stream.Load() != nil {
		t.Errorf("the log holds %q", texts)
	}

	lose(nameOf(s.tables), func() {})
	must(t, add(s, "unanswered"))
	lose(nameOf(s.tables), func() { _ = add(rival, "rival") })
	if err := add(s, "overtaken"); !errors.Is(err, errUncertain) {
		t.Errorf("a write that was overtaken gave %v", err)
	}
	row, err := TableOf[*modelv1.Pools](s, "test").Get(t.Context(), "default", "row")
	if got := fmt.Sprint(row.GetNames()); got != "[unanswered overtaken rival]" {
		t.Errorf("the row holds %s (%v)", got, err)
	}
}
