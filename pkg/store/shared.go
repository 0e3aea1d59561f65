package store

import (
	"context"
	"runtime"
	"sync"
	"weak"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// inMemory finds the messages that this process still holds, by digest. Models and
// packages are large, and one request, the run's owner and its watchers all want them.
type inMemory[M any] struct{ held sync.Map }

func (m *inMemory[M]) find(sum string) *M {
	found, _ := m.held.Load(sum)
	pointer, _ := found.(weak.Pointer[M])
	return pointer.Value()
}

func (m *inMemory[M]) note(sum string, message *M) {
	pointer := weak.Make(message)
	m.held.Store(sum, pointer)
	runtime.AddCleanup(message, func(sum string) { m.held.CompareAndDelete(sum, pointer) }, sum)
}

func readShared[M any, P interface {
	*M
	proto.Message
}](ctx context.Context, s *Store, known *inMemory[M], sum string) (*M, error) {
	if message := known.find(sum); message != nil {
		return message, nil
	}
	message := new(M)
	if err := s.GetMessage(ctx, sum, P(message)); err != nil {
		return nil, err
	}
	known.note(sum, message)
	return message, nil
}

// Model reads a model that PutMessage stored. It may be shared, and must not be changed.
func (s *Store) Model(ctx context.Context, sum string) (*modelv1.Model, error) {
	return readShared(ctx, s, &s.models, sum)
}

// Package is Model for a package.
func (s *Store) Package(ctx context.Context, sum string) (*modelv1.Package, error) {
	return readShared(ctx, s, &s.packages, sum)
}
