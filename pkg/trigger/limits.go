package trigger

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
)

const (
	// MaxChain is how many runs in a row may each be caused by a notification during the one before.
	MaxChain = 10
	// MaxPerHour bounds the loops that a chain does not show, as through a daemon or another deployment.
	MaxPerHour = 100
	// MaxSamples is how many evaluations are kept for one trigger and node.
	MaxSamples = 100
)

// Admit returns a trigger's recent firings with one more, or else the limit that
// forbids it. Depth counts the runs that have led to this firing.
func Admit(firings *enginev1.Series, depth uint32, now time.Time) (*enginev1.Series, error) {
	recent := since(firings.GetSamples(), now.Add(-time.Hour))
	switch {
	case depth >= MaxChain:
		return nil, fmt.Errorf("the limit of %d runs in a row, each caused by a notification during the one before, is reached", MaxChain)
	case len(recent) >= MaxPerHour:
		return nil, fmt.Errorf("the limit of %d firings in an hour is reached", MaxPerHour)
	}
	return &enginev1.Series{Samples: append(recent, &enginev1.Sample{Time: timestamppb.New(now)})}, nil
}
