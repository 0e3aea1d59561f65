package store

import (
	"github.com/tutti-tosca/tutti/pkg/fault"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

// savedPlanLabel is no subject, so no stored message can pass for a saved plan.
const savedPlanLabel = "saved plan"

// SealPlan returns a saved plan in a form that only this store's key opens. It stores nothing.
func (s *Store) SealPlan(saved *storev1.SavedPlan) ([]byte, error) {
	return s.encode(savedPlanLabel, saved)
}

// OpenPlan reads what SealPlan returned.
func (s *Store) OpenPlan(sealed []byte) (*storev1.SavedPlan, error) {
	saved := &storev1.SavedPlan{}
	if err := s.decode(savedPlanLabel, sealed, saved); err != nil {
		return nil, fault.Newf(fault.ErrInvalid, "the saved plan is damaged, or was made with another server or home")
	}
	return saved, nil
}
