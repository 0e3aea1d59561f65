// Package store keeps everything that the orchestrator knows in JetStream:
// the logs of deployments and inventories, catalogs, tables, blobs, script output, the
// record of calls, leases and the set of active deployments. All content is sealed
// with a key that the store does not hold.
//
// It reads messages one by one and makes no consumers, of which a stream allows
// only so many.
package store

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// shards is how many streams the logs are spread over. A deployment's name
// decides its stream, so this is part of the stored format.
const shards = 4

// Store is safe for concurrent use.
type Store struct {
	conn *nats.Conn
	js   jetstream.JetStream
	key  *seal.Key
	// copies is the fewest servers that hold each stream.
	copies   int
	models   inMemory[modelv1.Model]
	packages inMemory[modelv1.Package]

	logs                                           [shards]jetstream.Stream
	blobs, output, active, catalogs, pools, tables jetstream.Stream
	audit, receipts, leases, upkeep                jetstream.Stream
}

// Open makes the streams that are missing. It makes the key too, but only for a
// store that has never had one.
func Open(ctx context.Context, conn *nats.Conn, keyFile string, options ...Option) (*Store, error) {
	s, err := openWithoutKey(ctx, conn, options)
	if err != nil {
		return nil, err
	}
	if err := s.openKey(ctx, keyFile); err != nil {
		return nil, err
	}
	return s, nil
}

func openWithoutKey(ctx context.Context, conn *nats.Conn, options []Option) (*Store, error) {
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		return nil, err
	}
	s := &Store{conn: conn, js: js, copies: 1}
	for _, option := range options {
		option(s)
	}
	if s.copies < 1 || s.copies > maxCopies {
		return nil, fmt.Errorf("the store can have 1 to %d copies, not %d", maxCopies, s.copies)
	}
	return s, s.openStreams(ctx)
}

func (s *Store) openStreams(ctx context.Context) error {
	var group errgroup.Group
	open := func(stream *jetstream.Stream, config jetstream.StreamConfig) {
		group.Go(func() (err error) {
			*stream, err = s.openStream(ctx, config)
			return err
		})
	}
	for shard := range s.logs {
		open(&s.logs[shard], jetstream.StreamConfig{
			Name: fmt.Sprintf("TUTTI_LOG_%d", shard), Subjects: []string{logPrefix(shard) + ">"},
		})
	}
	open(&s.blobs, jetstream.StreamConfig{
		// A blob never changes, so any replica may answer for it.
		Name: "TUTTI_BLOBS", Subjects: []string{blobPrefix + ">"}, AllowDirect: true,
	})
	open(&s.output, jetstream.StreamConfig{
		Name: "TUTTI_OUTPUT", Subjects: []string{outputPrefix + ">"}, MaxBytes: outputTotal, MaxAge: outputAge,
	})
	open(&s.active, jetstream.StreamConfig{
		Name: "TUTTI_ACTIVE", Subjects: []string{activePrefix + ">"}, MaxMsgsPerSubject: 1,
	})
	open(&s.catalogs, jetstream.StreamConfig{
		Name: "TUTTI_CATALOGS", Subjects: []string{catalogPrefix + ">"}, MaxMsgsPerSubject: 1,
	})
	open(&s.pools, jetstream.StreamConfig{Name: "TUTTI_POOLS", Subjects: []string{poolsSubject}, MaxMsgsPerSubject: 1})
	open(&s.tables, jetstream.StreamConfig{Name: "TUTTI_TABLES", Subjects: []string{tablePrefix + ">"}, MaxMsgsPerSubject: 1})
	open(&s.audit, auditStream())
	open(&s.receipts, receiptStream())
	open(&s.leases, leasesConfig())
	open(&s.upkeep, upkeepConfig())
	return group.Wait()
}
