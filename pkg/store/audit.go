package store

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

const auditPrefix = "tutti.audit."

// auditStream bounds each project's entries, and its refusals apart from them, so
// that a flood pushes out only its own kind.
func auditStream() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: "TUTTI_AUDIT", Subjects: []string{auditPrefix + ">"},
		MaxMsgsPerSubject: 100_000, MaxAge: 400 * 24 * time.Hour,
	}
}

// AppendAudit adds to a project's record, or with no project to the whole server's.
func (s *Store) AppendAudit(ctx context.Context, project string, entry *accessv1.AuditEntry) error {
	subject := auditPrefix + address.Token(project) + ".calls"
	if entry.GetOutcome() == accessv1.Outcome_OUTCOME_REFUSED {
		subject = auditPrefix + address.Token(project) + ".refusals"
	}
	data, err := s.encode(subject, entry)
	if err == nil {
		_, err = s.publish(ctx, subject, data)
	}
	return err
}

// ReadAudit hands use a project's entries from a time on, or with no project all entries.
func (s *Store) ReadAudit(ctx context.Context, project string, since time.Time, use func(*accessv1.AuditEntry) error) error {
	filter := auditPrefix + ">"
	if project != "" {
		filter = auditPrefix + address.Token(project) + ".*"
	}
	newest, err := last(ctx, s.audit, filter)
	if newest == nil {
		return err
	}
	after, err := s.auditBefore(ctx, filter, since, newest.Sequence)
	for err == nil && after < newest.Sequence {
		var entry *accessv1.AuditEntry
		if entry, after, err = s.nextAudit(ctx, filter, after); entry == nil {
			break
		}
		err = use(entry)
	}
	return err
}

// auditBefore bisects for the last sequence whose entry is older than a time.
func (s *Store) auditBefore(ctx context.Context, filter string, since time.Time, high uint64) (low uint64, err error) {
	for low < high {
		middle := low + (high-low)/2
		entry, sequence, err := s.nextAudit(ctx, filter, middle)
		switch {
		case err != nil:
			return 0, err
		case entry != nil && entry.GetTime().AsTime().Before(since):
			low = sequence
		default:
			high = middle
		}
	}
	return low, nil
}

// nextAudit returns the first entry after a sequence and its own sequence, or nil.
func (s *Store) nextAudit(ctx context.Context, filter string, after uint64) (*accessv1.AuditEntry, uint64, error) {
	message, err := next(ctx, s.audit, filter, after)
	if message == nil {
		return nil, 0, err
	}
	entry := &accessv1.AuditEntry{}
	if err := s.decode(message.Subject, message.Data, entry); err != nil {
		return nil, 0, err
	}
	return entry, message.Sequence, nil
}
