package convergence_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// tally counts what the cases have reached.
type tally map[string]int

// check runs a number of cases from a fixed seed, unless -rapid.checks or -rapid.seed
// says otherwise, and then checks that they reached all that they are meant to.
func check(t *testing.T, cases int, property func(*rapid.T, tally), reached ...string) {
	t.Helper()
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(cases)}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, setting := range defaults {
		if err := flag.Lookup(name).Value.Set(setting); err != nil {
			t.Fatal(err)
		}
	}
	counts := tally{}
	rapid.Check(t, func(t *rapid.T) { property(t, counts) })
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[what], what)
	}
	for _, what := range reached {
		if counts[what] == 0 {
			t.Errorf("no case has reached %q", what)
		}
	}
}

// drawVersions returns versions of which each is an edit of the one before. rapid
// draws and shrinks the sizes. The details come from a seed, so that they are evenly spread.
func drawVersions(t *rapid.T, counts tally, n, mostNodes int) []*version {
	g := &designer{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "design"), rapid.Uint64().Draw(t, "more design"))), tally: counts}
	d := g.design(rapid.IntRange(2, mostNodes).Draw(t, "nodes"))
	var versions []*version
	for i := range n {
		if i > 0 {
			d = g.edited(d, rapid.IntRange(1, 6).Draw(t, "edits"))
		}
		t.Logf("version %d:\n%v", i, d.submission())
		versions = append(versions, newVersion(t, d))
	}
	return versions
}

func TestAnUpdateLeavesWhatADeployDoes(t *testing.T) {
	check(t, 80, func(t *rapid.T, counts tally) {
		versions := drawVersions(t, counts, 4, 7)
		o := newOperator(t, rapid.Uint64().Draw(t, "order"), counts)
		o.deploy(versions[0])
		o.run(mishaps{})
		from := versions[0]
		for _, to := range append(versions[1:], versions[0]) {
			batch := rapid.IntRange(1, 3).Draw(t, "batch")
			o.update(to, batch)
			afterwards := o.watchPassage(passage{from, to}, batch)
			o.run(mishaps{})
			afterwards()
			o.checkArrival(to)
			from = to
		}
		lost := pick(o.random, o.deployment.Model().GetNodes()).GetId()
		before := o.world.resources[lost]
		o.update(from, 1, lost)
		o.run(mishaps{})
		if o.world.resources[lost] == before {
			o.fail("%s was not rebuilt", lost)
		}
		o.checkArrival(from)
		o.leave(mishaps{})
	},
		"edit: add a node", "edit: remove a node", "edit: type", "edit: host", "edit: count", "edit: read",
		"edit: operation modify", "edit: operation start", "edit: link operation",
		"edit: property create_own", "edit: property configure_own", "edit: property start_own", "edit: property tuned",
		"edit: property shared", "edit: property offered", "edit: property unread",
		"edit: script create", "edit: script configure", "edit: script modify", "edit: script start", "edit: script stop", "edit: script delete",
		"edit: add a link", "edit: remove a link", "edit: link target", "edit: link type", "edit: link wait", "edit: link property", "edit: link script",
		"node added", "node changed", "node replaced", "node removed",
		"relationship added", "relationship changed", "relationship replaced", "relationship removed", "relationship renumbered",
		"rerun modify", "rerun configure", "rerun start", "rerun target_changed",
		"rerun configure if changed", "rerun start if changed", "rerun target_changed if changed", "a full batch down",
		"an outage that was announced",
	)
}

// Each script of an update is in turn the one at which Tutti crashes and the script fails.
func TestAnUpdateSurvivesAFailureAndACrashAtEveryStep(t *testing.T) {
	check(t, 50, func(t *rapid.T, counts tally) {
		versions := drawVersions(t, counts, 3, 3)
		a, b := versions[0], versions[1]
		order, batch := rapid.Uint64().Draw(t, "order"), rapid.IntRange(1, 2).Draw(t, "batch")
		for step, turn := 1, rapid.IntRange(0, 4).Draw(t, "first way on"); ; step, turn = step+1, turn+1 {
			o := newOperator(t, order, counts)
			o.deploy(a)
			o.run(mishaps{})
			o.update(b, batch)
			afterwards := o.watchPassage(passage{a, b}, batch)
			if o.run(mishaps{crashAt: step, failAt: step}) < step {
				return
			}
			switch way := turn % 5; way {
			case 0, 1, 2:
				counts[[]string{"rolled back", "updated again", "superseded"}[way]]++
				o.update(versions[way], batch)
				o.run(mishaps{})
				o.checkArrival(versions[way])
			case 3:
				counts["resumed"]++
				o.resume()
				o.run(mishaps{})
				afterwards()
				o.checkArrival(b)
			default:
				counts["undeployed"]++
			}
			o.leave(mishaps{})
		}
	},
		"crash", "rolled back", "updated again", "superseded", "resumed", "undeployed", "node finished",
		"failure of create", "failure of configure", "failure of modify", "failure of start", "failure of stop", "failure of delete",
		"failure of pre_configure_source", "failure of post_configure_target", "failure of add_target", "failure of add_source",
		"failure of remove_target", "failure of remove_source", "failure of target_changed",
	)
}

func TestAnyRunOfMishapsCanBePutRight(t *testing.T) {
	check(t, 120, func(t *rapid.T, counts tally) {
		versions := drawVersions(t, counts, 3, 5)
		o := newOperator(t, rapid.Uint64().Draw(t, "order"), counts)
		draw := func() mishaps {
			at := func(of int) int { return 1 + o.random.IntN(of) }
			return mishaps{failAt: at(15), cancelAt: at(40), crashAt: at(15)}
		}
		to := versions[0]
		o.deploy(to)
		for range rapid.IntRange(1, 8).Draw(t, "runs") {
			o.run(draw())
			switch {
			case o.succeeded():
				o.checkArrival(to)
			case o.random.IntN(3) == 0:
				o.resume()
				continue
			default:
				counts["superseded a "+o.deployment.Summary().GetState().String()]++
			}
			to = pick(o.random, versions)
			o.update(to, 1+o.random.IntN(2))
		}
		if o.random.IntN(3) == 0 {
			o.run(draw())
		} else {
			o.run(mishaps{})
			o.checkArrival(to)
		}
		o.leave(draw())
	}, "superseded a RUN_STATE_FAILED", "superseded a RUN_STATE_CANCELLED", "node finished", "relationship finished")
}

// leave undeploys, which must empty the world.
func (o *operator) leave(m mishaps) {
	o.undeploy()
	if o.run(m); !o.succeeded() {
		o.resume()
		o.run(mishaps{})
	}
	if left := o.world.inventory(); len(left) > 0 {
		o.fail("the teardown has left %v", left)
	}
}
