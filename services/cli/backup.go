package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/backup"
	"github.com/tutti-tosca/tutti/pkg/durable"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
)

func (a *app) backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the whole store to a sealed file, while it is in use",
		RunE: func(command *cobra.Command, args []string) error {
			if info, err := os.Stat(args[0]); err == nil && !info.Mode().IsRegular() {
				return usagef("%s is not a regular file; name the file to write", args[0])
			}
			return a.withSession(command, func(ctx context.Context, s *session) error { return a.backup(ctx, s, args[0]) })
		},
	}
	a.registerServer(command)
	return command
}

func (a *app) backup(ctx context.Context, s *session, path string) error {
	if s.empty() {
		return fmt.Errorf("nothing has been stored in %s; to back up a server, name it with --server", s.home)
	}
	if err := checkReplaceable(path); err != nil {
		return err
	}
	var size int
	err := s.do(ctx, func(ctx context.Context, c client) error {
		stream, err := c.Backup(ctx, &backupv1.BackupRequest{})
		if err != nil {
			return err
		}
		size = 0
		return durable.Replace(path, func(file io.Writer) error {
			return receive(s, stream, func(response *backupv1.BackupResponse) error {
				n, err := file.Write(response.GetData())
				size += n
				return err
			})
		})
	})
	if err != nil {
		return err
	}
	a.document["file"], a.document["bytes"] = path, size
	key := "the server's store.key"
	if s.embedded() {
		key = s.home.KeyFile()
	}
	a.narration().Sayf("Wrote %s, %d bytes.\nIt is of no use without %s: keep a copy of that, in another place.", path, size, key)
	return nil
}

// checkReplaceable lets a backup take the place of an earlier one, but of no other
// file: a slip could cost the very key that it needs.
func checkReplaceable(path string) error {
	file, err := os.Open(path)
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(backup.Magic))))
	if len(start) > 0 && string(start) != backup.Magic {
		return usagef("%s exists and is not a backup; name another file", path)
	}
	return err
}
