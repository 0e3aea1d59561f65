package store

import (
	"bytes"
	"context"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Encoded is a message on its way to becoming a blob.
type Encoded struct {
	message proto.Message
	once    sync.Once
	data    []byte
	sum     string
	err     error
}

// Encode returns a message that is encoded when it is stored, or earlier by Prepare.
func Encode(m proto.Message) *Encoded { return &Encoded{message: m} }

// Prepare does the encoding, which takes a while for a large model. It is safe for concurrent use.
func (e *Encoded) Prepare() {
	e.once.Do(func() { e.data, e.sum, e.err = digest.Marshal(e.message) })
}

// PutEncoded is PutMessage for a message that may have been prepared.
func (s *Store) PutEncoded(ctx context.Context, e *Encoded) (string, error) {
	if e.Prepare(); e.err != nil {
		return "", e.err
	}
	if err := s.PutBlob(ctx, e.sum, bytes.NewReader(e.data)); err != nil {
		return "", err
	}
	if model, ok := e.message.(*modelv1.Model); ok && model != nil {
		s.models.note(e.sum, model)
	}
	return e.sum, nil
}
