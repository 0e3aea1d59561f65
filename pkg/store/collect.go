package store

import (
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

// MinGrace is the least time for which a blob is unused before it is deleted. No
// request may take longer from finding a blob to storing the record that names it.
const MinGrace = time.Hour

// wholeStore is in the place of the project, for rows that belong to none.
const wholeStore = "*"

func (s *Store) unused() Table[*storev1.Unused] { return TableOf[*storev1.Unused](s, "unused") }

// Collections is the table in which retention notes its last pass.
func (s *Store) Collections() Table[*storev1.Collection] {
	return TableOf[*storev1.Collection](s, "collection")
}

// CollectBlobs notes the blobs that nothing refers to, and deletes those that were
// noted at least grace ago and not wanted since. It must run [Store.Alone].
//
// The note is a row, whose conditional writes settle the race with a deploy that
// finds the blob: either that removes the row first, and the blob stays, or it
// sees the blob doomed, and stores it again.
func (s *Store) CollectBlobs(ctx context.Context, now time.Time, grace time.Duration) error {
	cutoff := now.Add(-max(grace, MinGrace))
	// Read before the survey, which says nothing of notes that come later.
	rows, err := s.unused().List(ctx, "")
	if err != nil {
		return err
	}
	notes := make(map[string]*storev1.Unused, len(rows))
	for _, row := range rows {
		notes[row.GetName()] = row
	}
	blobs, err := s.survey(ctx)
	if err != nil {
		return err
	}
	uploads := make(map[string]bool, len(blobs))
	for _, b := range blobs {
		uploads[b.upload] = true
		if b.used {
			continue
		}
		if err := s.condemn(ctx, b, notes[b.name], now, cutoff); err != nil {
			return err
		}
		delete(notes, b.name)
	}
	// These blobs are in use again, or their deletion was cut short.
	for name := range notes {
		if err := s.clearNote(ctx, name); err != nil {
			return err
		}
	}
	return s.dropAbandoned(ctx, uploads, cutoff)
}

// condemn takes an unused blob one step towards deletion.
func (s *Store) condemn(ctx context.Context, b *blob, noted *storev1.Unused, now, cutoff time.Time) error {
	if noted != nil && noted.GetSince().AsTime().After(cutoff) {
		return nil
	}
	var doomed bool
	err := s.unused().Change(ctx, wholeStore, b.name, func(row *storev1.Unused) (*storev1.Unused, error) {
		if doomed = noted != nil && row != nil; doomed && row.GetDoomedUpload() == "" {
			row.DoomedUpload = b.upload
		}
		if noted == nil {
			row = &storev1.Unused{Name: b.name, Since: timestamppb.New(now)}
		}
		return row, nil
	})
	if err != nil || !doomed {
		return err
	}
	return s.clearNote(ctx, b.name)
}

// clearNote spares a blob that is noted as unused, and finishes deleting one that
// is doomed. A blob that is there afterwards stays for at least MinGrace.
func (s *Store) clearNote(ctx context.Context, name string) error {
	return s.unused().Change(ctx, wholeStore, name, func(row *storev1.Unused) (*storev1.Unused, error) {
		if upload := row.GetDoomedUpload(); upload != "" {
			return nil, s.deleteBlob(ctx, headPrefix+name, upload)
		}
		return nil, nil
	})
}

func (s *Store) deleteBlob(ctx context.Context, subject, upload string) error {
	message, err := s.current(ctx, s.blobs, subject)
	if message == nil {
		return err // Any parts that remain count as abandoned.
	}
	var head storev1.BlobHead
	if err := s.decode(subject, message.Data, &head); err != nil || head.GetUpload() != upload {
		return err
	}
	if err := erase(ctx, s.blobs, message.Sequence); err != nil {
		return unavailable("delete", err)
	}
	return s.dropParts(ctx, &head)
}

// dropAbandoned deletes the parts of uploads that have no head, and stopped before the cutoff.
func (s *Store) dropAbandoned(ctx context.Context, whole map[string]bool, cutoff time.Time) error {
	stream, err := s.atLeader(ctx, nameOf(s.blobs))
	if err != nil {
		return err
	}
	firsts, err := s.subjectsIn(ctx, nameOf(stream), partSubject("*", 0))
	for _, subject := range firsts {
		tokens := strings.Split(subject, ".")
		upload := tokens[len(tokens)-2]
		if whole[upload] {
			continue
		}
		latest, err := last(ctx, stream, partSubject(upload, "*"))
		if latest != nil && latest.Time.Before(cutoff) {
			err = purge(ctx, stream, jetstream.WithPurgeSubject(partSubject(upload, "*")))
		}
		if err != nil {
			return err
		}
	}
	return err
}
