// Command tutti-orchestrator runs one replica of the orchestrator.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/daemon"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:7440", "`address` to serve on")
	processor := flag.String("processor", "127.0.0.1:7442", "`address` of the processor")
	natsURL := flag.String("nats", nats.DefaultURL, "`URL` of a NATS server that has JetStream and sync_interval: always")
	keyFile := flag.String("key-file", "", "`file` that holds the store's key, made along with a new store (required)")
	os.Exit(daemon.Main(func(ctx context.Context, log *slog.Logger) error {
		if *keyFile == "" {
			return errors.New("--key-file is required")
		}
		conn, err := store.Connect(*natsURL)
		if err != nil {
			return fmt.Errorf("connect to NATS: %w", err)
		}
		defer conn.Close()
		processorConn, err := rpc.Dial(*processor)
		if err != nil {
			return err
		}
		defer processorConn.Close()
		service, err := orchestrator.Open(ctx, orchestrator.Config{
			NATS: conn, KeyFile: *keyFile, Processor: processorv1.NewProcessorServiceClient(processorConn), Log: log,
		})
		if err != nil {
			return err
		}
		defer service.Close()
		return daemon.Serve(ctx, log, *listen, service.Register)
	}))
}
