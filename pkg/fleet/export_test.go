package fleet

import (
	"context"
	"time"
)

// TidyAfter does the hourly clean-up as if some time had passed.
func (r *Registry) TidyAfter(ctx context.Context, passed time.Duration) error {
	return r.tidy(ctx, time.Now().Add(passed))
}

// Suspend keeps the registry from reading the store until it is told how long that has lasted.
func (r *Registry) Suspend() (resume func(passed time.Duration)) {
	r.reading <- struct{}{}
	return func(passed time.Duration) {
		r.readAt = r.readAt.Add(-passed)
		<-r.reading
	}
}
