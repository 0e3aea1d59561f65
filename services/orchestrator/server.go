package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"

	"github.com/tutti-tosca/tutti/pkg/fault"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/site"
	"github.com/tutti-tosca/tutti/pkg/sol013"
	"github.com/tutti-tosca/tutti/pkg/store"
)

const (
	// certificateLife is that of the server's certificate, which is only ever in memory.
	certificateLife = 30 * 24 * time.Hour
	// retryInterval is how often a replica that is starting tries NATS again.
	retryInterval = time.Second
	// gcPercent is half of Go's default. Most of a large server's memory is its
	// agents' connections, which last, so room for as much garbage again is a waste.
	gcPercent = 50
)

// server is a Service on the network.
type server struct {
	config    ServerConfig
	authority *pki.Authority
	own       pki.Source
	listener  net.Listener
	mux       *http.ServeMux
	service   *Service
	nfv       *sol013.API
	// loopbackConn leads through loopbackPipe to the public API.
	loopbackConn *grpc.ClientConn
	loopbackPipe *bufconn.Listener
	// ready is whether clients should come here.
	ready atomic.Bool
	// cutOff overrides that while the store is out of reach.
	cutOff atomic.Bool
	// stops undo the steps of starting, in the order of those steps.
	stops []func()
}

// Serve runs a single server or a replica until ctx ends, and then hands its work over.
func Serve(ctx context.Context, config ServerConfig) error {
	if err := config.Check(); err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	s := &server{config: config, mux: http.NewServeMux()}
	defer s.stop()
	for _, step := range []func(context.Context) error{
		s.startTelemetry, s.listen, s.prepareData, s.certify, s.dialLoopback, s.mountJSON, s.serveHTTPS,
		s.dialProcessors, s.connect, s.open, s.bootstrap, s.openNFV, s.serveLoopback, s.serveAPI,
	} {
		if err := step(ctx); ctx.Err() != nil {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *server) onStop(stop func()) { s.stops = append(s.stops, stop) }

func (s *server) stop() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
}

func (s *server) serving() bool { return s.ready.Load() && !s.cutOff.Load() }

func (s *server) single() bool { return s.config.NATSURLs == "" }

func (s *server) prepareData(context.Context) error {
	if !s.single() {
		s.config.Copies = cmp.Or(s.config.Copies, DefaultCopies)
		return nil
	}
	folder := site.Folder(s.config.DataDir)
	lock, err := folder.Lock()
	if err != nil {
		return err
	}
	s.onStop(func() { lock.Close() })
	s.config.KeyFile = folder.KeyFile()
	fresh, err := folder.InitSingle()
	if fresh && err == nil {
		s.config.Log.Info("made the store's key and an admin token; keep a copy of the key", "key", folder.KeyFile(), "token", folder.TokenFile())
	}
	return err
}

// listen comes first, so that a second server started by mistake makes no key.
func (s *server) listen(context.Context) (err error) {
	if s.listener, err = net.Listen("tcp", s.config.Listen); err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	s.onStop(func() { s.listener.Close() })
	return nil
}

func (s *server) certify(context.Context) (err error) {
	if s.authority, err = site.Authority(s.config.KeyFile); err != nil {
		return err
	}
	here := reachedAt(s.listener)
	if len(s.config.Advertise) == 0 {
		s.config.Advertise = []string{here}
	}
	hosts := hostsOf(append([]string{here, s.config.NFV.rootAddress()}, s.config.Advertise...)...)
	s.own = s.authority.Renewing(pki.Identity{Role: pki.Orchestrator}, certificateLife, hosts...)
	return nil
}

func (s *server) dialProcessors(context.Context) error {
	if s.config.Processors == "" {
		return nil
	}
	conn, err := rpc.Balance(s.config.Processors, pki.ClientTLS(s.authority.Pin(), pki.Processor, s.own),
		s.config.Telemetry.DialOptions()...)
	if err != nil {
		return fmt.Errorf("--processor: %w", err)
	}
	s.onStop(func() { conn.Close() })
	s.config.Processor = processorv1.NewProcessorServiceClient(conn)
	return nil
}

func (s *server) connect(ctx context.Context) error {
	if s.single() {
		embedded, err := store.StartEmbedded(site.Folder(s.config.DataDir).StoreDir())
		if err != nil {
			return err
		}
		s.onStop(embedded.Close)
		s.config.NATS = embedded.Conn()
		return nil
	}
	return s.awaitNATS(ctx, func() error {
		conn, err := ConnectNATS(s.config.NATSURLs, s.authority)
		if err != nil {
			return err
		}
		s.onStop(conn.Close)
		s.config.NATS = conn
		return nil
	})
}

// ConnectNATS connects to the NATS servers of a cluster as an orchestrator.
func ConnectNATS(urls string, authority *pki.Authority) (*nats.Conn, error) {
	own := authority.Renewing(pki.Identity{Role: pki.Orchestrator}, certificateLife)
	conn, err := store.Connect(urls, nats.Secure(pki.ClientTLS(authority.Pin(), pki.NATS, own)), nats.TLSHandshakeFirst(),
		// A server that is starting or overloaded can refuse a good certificate.
		nats.IgnoreAuthErrorAbort())
	if err != nil {
		return nil, fault.Newf(fault.ErrUnavailable, "connect to NATS: %w", err)
	}
	return conn, nil
}

// awaitNATS repeats a step for as long as it fails for want of NATS, and logs each new reason.
func (s *server) awaitNATS(ctx context.Context, step func() error) error {
	for said := ""; ; {
		err := step()
		if s.single() || !errors.Is(err, fault.ErrUnavailable) {
			return err
		}
		if err.Error() != said {
			said = err.Error()
			s.config.Log.Warn("waiting for NATS", "reason", said)
		}
		if !pause.For(ctx, retryInterval) {
			return ctx.Err()
		}
	}
}

func (s *server) open(ctx context.Context) error {
	err := s.awaitNATS(ctx, func() (err error) {
		s.service, err = Open(ctx, s.config.Config)
		return err
	})
	if err == nil {
		s.onStop(s.service.Close)
	}
	return err
}

// bootstrap offers the store the token beside the key. The file may be taken away once it has served.
func (s *server) bootstrap(ctx context.Context) error {
	path := site.Folder(filepath.Dir(s.config.KeyFile)).TokenFile()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	token, err := pki.ParseToken(pki.APIToken, string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if token.Pin != s.authority.Pin() {
		return fmt.Errorf("%s belongs to another key than %s: remove it", path, s.config.KeyFile)
	}
	return s.awaitNATS(ctx, func() error { return s.service.gate.Bootstrap(ctx, token) })
}

func (s *server) serveAPI(ctx context.Context) error {
	s.serveTelemetry()
	options := append(s.config.Telemetry.ServerOptions(), s.service.Guard()...)
	port := rpc.NewPublicPort(s.config.Log, pki.PublicTLS(s.authority.Pin(), s.own), s.config.Telemetry.Counting(s.service.screen), options...)
	s.service.Register(port.Server)
	s.ready.Store(true)
	defer context.AfterFunc(ctx, func() {
		s.ready.Store(false)
		s.config.Log.Info("handing over")
	})()
	s.config.Log.Info("listening", "address", s.listener.Addr().String())
	return port.Run(ctx, s.gate(ctx))
}

// gate sends clients and agents to other replicas while this one is cut off from the store.
func (s *server) gate(ctx context.Context) net.Listener {
	if s.single() {
		return s.listener
	}
	gate := rpc.NewGate(s.listener)
	go s.service.store.KeepInTouch(ctx, func(inTouch bool) {
		if inTouch {
			s.config.Log.Info("in touch with NATS again")
		} else {
			s.config.Log.Warn("out of touch with NATS; turning clients away")
		}
		s.cutOff.Store(!inTouch)
		gate.Admit(inTouch)
	})
	return gate
}
