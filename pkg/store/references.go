package store

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/digest"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

// blob is what a collection knows of one.
type blob struct {
	// name is the end of its head's subject.
	name, upload string
	leaf, used   bool
}

// survey returns every blob by its digest, and whether anything refers to it. A reference is a
// digest spelled out in a stored message or in a blob that is in use, so that no
// new kind of record can be overlooked. Streams that expire by themselves, such as
// script output, keep nothing alive.
func (s *Store) survey(ctx context.Context) (map[string]*blob, error) {
	blobs, err := s.listBlobs(ctx)
	if err != nil {
		return nil, err
	}
	var unread []string
	found := func(sum string) {
		if b := blobs[sum]; b != nil && !b.used {
			if b.used = true; !b.leaf {
				unread = append(unread, sum)
			}
		}
	}
	if err := s.findRoots(ctx, found); err != nil {
		return nil, err
	}
	for ; len(unread) > 0; unread = unread[1:] {
		if err := s.CopyBlob(ctx, unread[0], &digest.Finder{Found: found}); err != nil {
			return nil, err
		}
	}
	return blobs, nil
}

func (s *Store) listBlobs(ctx context.Context) (map[string]*blob, error) {
	stream, err := s.atLeader(ctx, nameOf(s.blobs))
	if err != nil {
		return nil, err
	}
	blobs := map[string]*blob{}
	err = walk(ctx, stream, headPrefix+">", math.MaxUint64, func(message *jetstream.RawStreamMsg) error {
		var head storev1.BlobHead
		if err := s.decode(message.Subject, message.Data, &head); err != nil {
			return err
		}
		blobs[head.GetDigest()] = &blob{name: strings.TrimPrefix(message.Subject, headPrefix), upload: head.GetUpload(), leaf: head.GetLeaf()}
		return nil
	})
	return blobs, err
}

func (s *Store) findRoots(ctx context.Context, found func(string)) error {
	streams, err := s.durableStreams(ctx)
	for _, stream := range streams {
		if config := stream.CachedInfo().Config; config.MaxAge > 0 || config.Name == nameOf(s.blobs) {
			continue
		}
		err := walk(ctx, stream, ">", math.MaxUint64, func(message *jetstream.RawStreamMsg) error {
			if len(message.Data) == 0 {
				return nil
			}
			data, err := s.open(message.Subject, message.Data)
			if err != nil {
				return fmt.Errorf("read %s: %w", message.Subject, err)
			}
			_, err = (&digest.Finder{Found: found}).Write(data)
			return err
		})
		if err != nil {
			return err
		}
	}
	return err
}
