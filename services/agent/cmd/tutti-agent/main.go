// Command tutti-agent runs the operations that an orchestrator addresses to a
// host or to pools.
package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/unixsocket"
	"github.com/tutti-tosca/tutti/services/agent"
)

const keeperVerb = "keeper"

func main() {
	if len(os.Args) > 1 && os.Args[1] == keeperVerb {
		os.Exit(agent.KeeperMain(os.Args[2:]))
	}
	var config agent.Config
	hostname, _ := os.Hostname() // without one, --name is required
	server := flag.String("server", "127.0.0.1:7440", "the orchestrator's `address`")
	flag.StringVar(&config.StateDir, "state-dir", "", "`directory` for the journal and the working directories (required)")
	flag.StringVar(&config.Name, "name", hostname, "the agent's `name`, unique among the orchestrator's agents")
	flag.StringVar(&config.Host, "host", "", "run the operations of this `host`, such as local")
	flag.StringVar(&config.Runtime, "runtime", "", "serve this machine's Docker engine as the runtime of this `name`, such as local")
	flag.Func("pool", "run the operations of this `pool`, such as orchestrator; may be repeated", func(pool string) error {
		config.Pools = append(config.Pools, pool)
		return nil
	})
	flag.IntVar(&config.Slots, "slots", agent.DefaultSlots(), "how many operations of all pools run at once")
	cacheSize := flag.Uint64("cache-size", 4096, "how many `MiB` of pulled files to keep for later deployments; 0 keeps none")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		config.Log, config.CacheSize = log, *cacheSize<<20
		return run(ctx, config, *server)
	}))
}

func run(ctx context.Context, config agent.Config, server string) error {
	if config.StateDir == "" {
		return errors.New("--state-dir is required")
	}
	if config.Host == "" && config.Runtime == "" && len(config.Pools) == 0 {
		return errors.New("--host, --runtime or --pool is required")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	config.KeeperCommand = []string{self, keeperVerb}
	conn, err := rpc.Dial(server)
	if err != nil {
		return err
	}
	defer conn.Close()
	a, err := agent.Open(config, agentv1.NewAgentServiceClient(conn))
	if err != nil {
		return err
	}
	defer a.Close()

	// An agent listens on no port, so health and reflection are on a socket.
	socket := filepath.Join(config.StateDir, "agent.sock")
	listener, err := unixsocket.Listen(socket)
	if err != nil {
		return err
	}
	config.Log.Info("listening", "address", "unix:"+socket)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return rpc.Serve(ctx, rpc.NewServer(config.Log), listener) })
	group.Go(func() error { return a.Run(ctx) })
	return group.Wait()
}
