// Package backup copies a whole store to one sealed file, and makes a store from such a file.
package backup

import (
	"context"
	"crypto/rand"
	"io"

	"google.golang.org/protobuf/types/known/timestamppb"

	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// Write streams a backup of a store that may be in use. The file has its last
// frame only if all went well.
func Write(ctx context.Context, s *store.Store, to io.Writer) error {
	w, err := newWriter(to, s.Key(), rand.Text())
	if err != nil {
		return err
	}
	if err := w.write(&backupv1.Frame{Kind: &backupv1.Frame_Taken{Taken: timestamppb.Now()}}); err != nil {
		return err
	}
	if err := s.Dump(ctx, w.write); err != nil {
		return err
	}
	return w.write(&backupv1.Frame{Kind: &backupv1.Frame_End{End: true}})
}
