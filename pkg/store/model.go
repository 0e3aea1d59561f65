package store

import (
	"context"
	"runtime"
	"sync"
	"weak"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// models finds the instance models that this process still has in memory, by digest.
// A model is large, and one request, the run's owner and its watchers all want it.
type models struct{ held sync.Map }

func (m *models) find(sum string) *modelv1.Model {
	found, _ := m.held.Load(sum)
	pointer, _ := found.(weak.Pointer[modelv1.Model])
	return pointer.Value()
}

func (m *models) note(sum string, model *modelv1.Model) {
	pointer := weak.Make(model)
	m.held.Store(sum, pointer)
	runtime.AddCleanup(model, func(sum string) { m.held.CompareAndDelete(sum, pointer) }, sum)
}

// Model reads a model that PutMessage stored. It may be shared, and must not be changed.
func (s *Store) Model(ctx context.Context, sum string) (*modelv1.Model, error) {
	if model := s.models.find(sum); model != nil {
		return model, nil
	}
	model := &modelv1.Model{}
	if err := s.GetMessage(ctx, sum, model); err != nil {
		return nil, err
	}
	s.models.note(sum, model)
	return model, nil
}
