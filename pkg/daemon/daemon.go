// Package daemon is the main function that the services' binaries share.
package daemon

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
)

// Main parses the flags that the caller has defined, and calls run with a
// context that ends on SIGINT or SIGTERM. It returns the exit status.
func Main(run func(ctx context.Context, log *slog.Logger) error) int {
	var level slog.Level
	flag.TextVar(&level, "log-level", slog.LevelInfo, "least severe `level` to log: debug, info, warn or error")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "unexpected argument %q\n", flag.Arg(0))
		flag.Usage()
		return 2
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, log); err != nil {
		log.Error("stopped", "error", err)
		return 1
	}
	return 0
}
