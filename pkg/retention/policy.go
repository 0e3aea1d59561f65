// Package retention bounds the store: it deletes old history, and then the blobs
// that nothing refers to any more.
package retention

import (
	"cmp"
	"time"

	"github.com/tutti-tosca/tutti/pkg/engine"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

// The defaults of a Policy.
const (
	DefaultHistory = 30 * 24 * time.Hour
	DefaultRuns    = 10
	DefaultUnused  = 24 * time.Hour
)

// Policy says what is kept. A zero field means its default.
type Policy struct {
	// History is how long any record is kept.
	History time.Duration
	// Runs is how many of a live deployment's last runs are kept, however old.
	Runs uint
	// Unused is how long a blob is kept once it is found to be unused.
	Unused time.Duration
}

func (p Policy) withDefaults() Policy {
	return Policy{cmp.Or(p.History, DefaultHistory), cmp.Or(p.Runs, DefaultRuns), cmp.Or(p.Unused, DefaultUnused)}
}

// spent reports whether a record may go, given the last one of its log.
func (p Policy) spent(now time.Time, record, last *storev1.Record) bool {
	then, latest := record.GetSummary(), last.GetSummary()
	switch {
	case now.Sub(record.GetTime().AsTime()) < p.History:
		return false
	case latest == nil: // an inventory
		return record.GetNumber() < last.GetNumber()
	case engine.Removed(latest), then.GetUid() != latest.GetUid():
		return true
	}
	return latest.GetRun() > then.GetRun() && uint(latest.GetRun()-then.GetRun()) >= p.Runs
}
