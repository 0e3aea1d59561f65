package orchestrator

import (
	"bufio"
	"context"

	"github.com/tutti-tosca/tutti/pkg/backup"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// backupChunk is about how much of a backup goes in one response.
const backupChunk = 256 << 10

// backups is the side of the service that copies the store.
type backups struct {
	backupv1.UnimplementedBackupServiceServer
	store *store.Store
}

func (b backups) Backup(_ *backupv1.BackupRequest, stream backupv1.BackupService_BackupServer) error {
	buffered := bufio.NewWriterSize(download(func(data []byte) error {
		return stream.Send(&backupv1.BackupResponse{Data: data})
	}), backupChunk)
	if err := backup.Write(stream.Context(), b.store, buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// Tidy applies the retention policy now if that is long overdue, as it becomes in
// a home whose commands are all short.
func (s *Service) Tidy(ctx context.Context) error { return s.collector.CatchUp(ctx) }
