// Command tutti-agent runs the operations that an orchestrator addresses to a
// host or to pools.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/textfile"
	"github.com/tutti-tosca/tutti/pkg/unixsocket"
	"github.com/tutti-tosca/tutti/pkg/uplink"
	"github.com/tutti-tosca/tutti/pkg/version"
	"github.com/tutti-tosca/tutti/services/agent"
)

const (
	keeperVerb    = "keeper"
	tokenVariable = "TUTTI_JOIN_TOKEN"
	userVariable  = "TUTTI_AGENT_USER"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == keeperVerb {
		os.Exit(agent.KeeperMain(os.Args[2:]))
	}
	var config agent.Config
	var link uplink.Config
	hostname, _ := os.Hostname() // without one, --name is required
	flag.Func("server", "the orchestrators' `addresses`, as HOST:PORT separated by commas; they are remembered", func(list string) (err error) {
		link.Servers, err = rpc.SplitAddresses(list)
		return err
	})
	tokenFile := flag.String("join-token-file", "", "enrol with the join token in this `file`, instead of "+tokenVariable)
	flag.StringVar(&link.Name, "name", hostname, "the `name` to enrol under, unless the join token is a host's")
	flag.StringVar(&config.StateDir, "state-dir", "/var/lib/tutti-agent", "`directory` for the key, the journal and the working directories")
	flag.IntVar(&config.Slots, "slots", agent.DefaultSlots(), "how many operations of all pools run at once")
	cacheSize := flag.Uint64("cache-size", 4096, "how many `MiB` of pulled files to keep for later deployments; 0 keeps none")
	flag.StringVar(&config.HostLock, "host-lock", "", "take turns with the other agents on this machine that lock this `file`")
	door := flag.String("door", "", "instead of enrolling, dial this `socket` of an embedded orchestrator")
	flag.StringVar(&config.Host, "door-host", "", "the `host` that the door is for")
	user := flag.String("user", os.Getenv(userVariable), "give up root, and run scripts as the user of this `name` (also "+userVariable+")")
	showVersion := flag.Bool("version", false, "print the version")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) (err error) {
		if *showVersion {
			_, err := fmt.Println(uplink.Banner + version.String())
			return err
		}
		if (*door == "") != (config.Host == "") {
			return errors.New("--door and --door-host go together")
		}
		if link.Program, err = os.Executable(); err != nil {
			return err
		}
		config.Log, config.CacheSize, config.KeeperCommand = log, *cacheSize<<20, []string{link.Program, keeperVerb}
		if link.Token, err = readToken(*tokenFile); err == nil && *user != "" {
			err = agent.Become(*user, config)
		}
		if err != nil {
			return err
		}
		if *door != "" {
			return runAtDoor(ctx, config, *door)
		}
		return runEnrolled(ctx, config, link)
	}))
}

// readToken takes a missing file for no token, as the file is best removed after enrolment.
func readToken(file string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv(tokenVariable)), nil
	}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(textfile.Decode(data))), err
}

func runAtDoor(ctx context.Context, config agent.Config, door string) error {
	conn, err := rpc.Dial("unix:" + door)
	if err != nil {
		return err
	}
	defer conn.Close()
	config.Name = config.Host
	return run(ctx, config, agentv1.NewAgentServiceClient(conn))
}

func runEnrolled(ctx context.Context, config agent.Config, link uplink.Config) error {
	config, u, err := agent.Enrol(ctx, config, link)
	if err == nil {
		err = run(ctx, config, u.Client(), u.Run)
		u.Close()
	}
	switch {
	case ctx.Err() != nil:
		return nil //nolint:nilerr // being told to stop is no failure
	case errors.Is(err, uplink.ErrUpgraded):
		config.Log.Info("starting the upgraded program")
		return syscall.Exec(link.Program, os.Args, os.Environ())
	}
	return err
}

// run works until ctx ends, or the agent or one of its companions fails.
func run(ctx context.Context, config agent.Config, server agentv1.AgentServiceClient, companions ...func(context.Context) error) error {
	a, err := agent.Open(config, server)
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
	for _, work := range append(companions, a.Run) {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}
