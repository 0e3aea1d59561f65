package store

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

// Format leads every stored message, and a backup. It goes up when a change would
// make an earlier version of Tutti misread what this one writes.
const Format = 1

// inlineLimit is the most content in one message. NATS allows 1 MiB by default.
const inlineLimit = 512 << 10

// seal binds data to its subject, so that it cannot pass for another's.
func (s *Store) seal(subject string, data []byte) []byte {
	return append([]byte{Format}, s.key.Seal(data, subject)...)
}

func (s *Store) open(subject string, stored []byte) ([]byte, error) {
	if len(stored) == 0 {
		return nil, fmt.Errorf("the message on %s is empty", subject)
	}
	if stored[0] != Format {
		return nil, fmt.Errorf("the store has format %d, and this version of Tutti reads format %d", stored[0], Format)
	}
	return s.key.Open(stored[1:], subject)
}

func (s *Store) encode(subject string, m proto.Message) ([]byte, error) {
	data, err := proto.Marshal(m)
	return s.seal(subject, data), err
}

func (s *Store) decode(subject string, stored []byte, m proto.Message) error {
	data, err := s.open(subject, stored)
	if err == nil {
		err = proto.Unmarshal(data, m)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", subject, err)
	}
	return nil
}

// Pack seals a message of any size for another replica. Only a holder of the
// store's key can make or read one.
func (s *Store) Pack(ctx context.Context, subject string, m proto.Message) ([]byte, error) {
	if proto.Size(m) > inlineLimit {
		sum, err := s.PutMessage(ctx, m)
		if err != nil {
			return nil, err
		}
		return s.encode(subject, &storev1.Parcel{Content: &storev1.Parcel_Digest{Digest: sum}})
	}
	data, err := proto.Marshal(m)
	if err != nil {
		return nil, err
	}
	return s.encode(subject, &storev1.Parcel{Content: &storev1.Parcel_Data{Data: data}})
}

// Unpack reads what Pack made for the same subject.
func (s *Store) Unpack(ctx context.Context, subject string, packed []byte, m proto.Message) error {
	var parcel storev1.Parcel
	if err := s.decode(subject, packed, &parcel); err != nil {
		return err
	}
	if parcel.GetDigest() != "" {
		return s.GetMessage(ctx, parcel.GetDigest(), m)
	}
	return proto.Unmarshal(parcel.GetData(), m)
}
