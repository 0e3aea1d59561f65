package store

import (
	"context"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
)

// All projects share one copy of a blob. A receipt says that a project has shown its
// content, which knowing its digest does not. Receipts go by age, whatever becomes
// of their blobs: without either, a file is merely uploaded again.
const (
	receiptPrefix = "tutti.receipt."
	receiptAge    = 30 * 24 * time.Hour
)

func receiptStream() jetstream.StreamConfig {
	return jetstream.StreamConfig{Name: "TUTTI_RECEIPTS", Subjects: []string{receiptPrefix + ">"}, MaxMsgsPerSubject: 1, MaxAge: receiptAge}
}

func (s *Store) receiptSubject(project, sum string) string {
	return receiptPrefix + s.key.Name(address.Token(project)+"."+sum)
}

// Upload stores a file for a project. It reads all of the content even if the blob is stored already.
func (s *Store) Upload(ctx context.Context, project, sum string, content io.Reader) error {
	if err := s.PutBlob(ctx, sum, content); err != nil {
		return err
	}
	subject := s.receiptSubject(project, sum)
	_, err := s.publish(ctx, subject, s.seal(subject, nil))
	return err
}

// Uploaded reports whether a project may use a file by its digest. What other
// projects have uploaded makes no difference.
func (s *Store) Uploaded(ctx context.Context, project, sum string) (bool, error) {
	subject := s.receiptSubject(project, sum)
	receipt, err := last(ctx, s.receipts, subject)
	if receipt == nil {
		return false, err
	}
	// One that is in use must not run out between a client's two requests.
	if time.Since(receipt.Time) > receiptAge/2 {
		if _, err := s.publish(ctx, subject, receipt.Data); err != nil {
			return false, err
		}
	}
	return s.HasBlob(ctx, sum)
}
