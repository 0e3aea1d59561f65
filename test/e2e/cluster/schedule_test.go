//go:build e2e

package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// A role has three containers.
type role string

const (
	orchestrator role = "orchestrator"
	natsServer   role = "NATS server"
	agent        role = "agent"
)

type harm string

const (
	kill harm = "kill"
	// killAgent spares the keeper and the script.
	killAgent harm = "kill only the process of"
	pause     harm = "pause"
	isolate   harm = "isolate"
	// cutFromNATS leaves an orchestrator its agents, and a NATS server its clients.
	cutFromNATS harm = "cut from NATS"
)

type kind struct {
	harm harm
	role role
}

var kinds = []kind{
	{kill, orchestrator},
	{pause, orchestrator},
	{isolate, orchestrator},
	{cutFromNATS, orchestrator},
	{kill, natsServer},
	{pause, natsServer},
	{isolate, natsServer},
	{cutFromNATS, natsServer},
	{kill, agent},
	{killAgent, agent},
	{pause, agent},
	{isolate, agent},
}

func (k kind) String() string { return fmt.Sprintf("%s: %s", k.role, k.harm) }

type fault struct {
	kind
	victim int
	// after is the calm before the fault. It lasts for as long as lasts says, or if
	// that is zero until work has gone on without the victim.
	after, lasts time.Duration
}

func (f fault) span() string {
	if f.lasts == 0 {
		return "until work goes on"
	}
	return "for " + f.lasts.String()
}

// schedule returns rounds of every kind of fault. In the first round servers stay
// away until the others have taken over. Later most come back sooner, at any moment
// of an election or a takeover. An agent's host has no stand-in.
func schedule(seed uint64, count int) (faults []fault) {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(least, most time.Duration) time.Duration {
		return (least + time.Duration(random.Int64N(int64(most-least)))).Round(time.Millisecond)
	}
	for round := 0; len(faults) < count; round++ {
		for _, i := range random.Perm(len(kinds)) {
			f := fault{kind: kinds[i], victim: random.IntN(3), after: between(0, 400*time.Millisecond)}
			switch long := round == 0 || random.IntN(4) == 0; {
			case !long:
				f.lasts = between(100*time.Millisecond, 3500*time.Millisecond)
			case f.role == agent && (f.harm == pause || f.harm == isolate):
				f.lasts = between(6500*time.Millisecond, 7*time.Second) // long enough for it to drop its connection
			case f.role == agent:
				f.lasts = between(100*time.Millisecond, time.Second)
			}
			faults = append(faults, f)
		}
	}
	return faults[:count]
}

func TestScheduleFollowsItsSeedAndHasEveryKind(t *testing.T) {
	faults := schedule(1, len(kinds))
	if !slices.Equal(faults, schedule(1, len(kinds))) || slices.Equal(faults, schedule(2, len(kinds))) {
		t.Error("the schedule does not follow from its seed")
	}
	for _, k := range kinds {
		if !slices.ContainsFunc(faults, func(f fault) bool { return f.kind == k }) {
			t.Errorf("the short schedule lacks %v", k)
		}
	}
}
