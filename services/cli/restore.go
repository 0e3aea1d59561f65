package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/backup"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/site"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
	"github.com/tutti-tosca/tutti/services/cli/view"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

// restoration says where a backup is to go: to NATS, or else to a folder.
type restoration struct {
	keyFile, folder, nats string
	copies                int
}

func (a *app) restoreCommand() *cobra.Command {
	var r restoration
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a store from a backup, where there is none",
		RunE: func(command *cobra.Command, args []string) error {
			if err := r.complete(); err != nil {
				return err
			}
			return a.restore(command.Context(), args[0], r)
		},
	}
	command.Flags().StringVar(&r.keyFile, "key-file", "", "read the key of the store that was backed up from `FILE` (required)")
	command.Flags().StringVar(&r.folder, "data", "", "restore to the data folder `DIR` of a single server, instead of the embedded home")
	command.Flags().StringVar(&r.nats, "nats", "", "restore to the NATS servers at `URLS`, separated by commas")
	command.Flags().IntVar(&r.copies, "copies", 0, "keep `N` copies of the data on the NATS servers (default 3)")
	return command
}

func (r *restoration) complete() error {
	switch {
	case r.keyFile == "":
		return usagef("restore needs --key-file, the store.key of what was backed up")
	case r.nats != "" && r.folder != "":
		return usagef("give --data or --nats, not both")
	case r.nats == "" && r.copies != 0:
		return usagef("--copies needs --nats")
	case r.nats != "" || r.folder != "":
		return nil
	case os.Getenv(serverVariable) != "":
		return usagef("%s is set, but a running server cannot be restored to: give --data or --nats, or unset it to restore the embedded home", serverVariable)
	}
	home, err := embedded.FindHome()
	r.folder = string(home)
	return err
}

func (a *app) restore(ctx context.Context, path string, r restoration) error {
	key, err := seal.Load(r.keyFile)
	if err != nil {
		return fmt.Errorf("read the key: %w", err)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	b, err := backup.Open(file, key)
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", path, err)
	}
	restore, target := r.toFolder, cmp.Or(r.folder, "the cluster")
	if r.nats != "" {
		restore = r.toCluster
	}
	deployments, err := restore(ctx, b)
	if err != nil {
		return fmt.Errorf("cannot restore to %s: %w", target, err)
	}
	a.document["taken"], a.document["deployments"] = b.Taken, exportedAll(a, deployments)
	screen := a.narration()
	screen.Sayf("Restored %s to %s, as of %s.", view.Count(len(deployments), "deployment"), target, b.Taken.Local().Format(time.DateTime))
	screen.Sayf("What happened since is forgotten, revoked tokens and agents included.")
	for _, summary := range deployments {
		if name := summary.GetName(); summary.GetState() == modelv1.RunState_RUN_STATE_INTERRUPTED {
			screen.Sayf("The %s of %s in project %s is interrupted, and may have got further since: look at its hosts before you resume it.",
				view.RunName(summary), name.GetName(), name.GetProject())
		}
	}
	return nil
}

// toFolder serves an embedded home too, which has a server's layout and lock.
func (r restoration) toFolder(ctx context.Context, b *backup.Backup) ([]*modelv1.Summary, error) {
	folder := site.Folder(r.folder)
	lock, err := folder.Lock()
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	server, err := store.StartEmbedded(folder.StoreDir())
	if err != nil {
		return nil, err
	}
	defer server.Close()
	return b.Restore(ctx, backup.Target{NATS: server.Conn(), Accepted: func() error { return folder.Adopt(r.keyFile) }})
}

func (r restoration) toCluster(ctx context.Context, b *backup.Backup) ([]*modelv1.Summary, error) {
	authority, err := site.Authority(r.keyFile)
	if err != nil {
		return nil, err
	}
	conn, err := orchestrator.ConnectNATS(r.nats, authority)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return b.Restore(ctx, backup.Target{NATS: conn, Copies: cmp.Or(r.copies, orchestrator.DefaultCopies)})
}
