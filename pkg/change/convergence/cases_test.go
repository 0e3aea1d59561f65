package convergence_test

import (
	"slices"
	"testing"
)

// Each of these is a small case that the random ones reach only now and then.

func plain(name string, links ...*link) *node {
	return &node{
		name: name, count: 1, operations: []string{"create", "delete"}, links: links,
		properties: map[string]int{}, scripts: map[string]int{}, reads: map[string]read{},
	}
}

func prepared(target string) *link {
	return &link{target: target, operations: []string{"pre_configure_source", "add_target", "remove_target"}, scripts: map[string]int{}}
}

// story deploys one design, and updates to each of the others, in many orders. All but the last update have the mishaps.
func story(t *testing.T, m mishaps, designs ...design) {
	t.Helper()
	var versions []*version
	for _, d := range designs {
		versions = append(versions, newVersion(t, d))
	}
	for order := range uint64(20) {
		o := newOperator(t, order, tally{})
		o.deploy(versions[0])
		o.run(mishaps{})
		for _, v := range versions[1 : len(versions)-1] {
			o.update(v, 1)
			o.run(m)
		}
		last, settled := versions[len(versions)-1], o.succeeded()
		if o.update(last, 1); settled {
			o.watchPassage(passage{versions[len(versions)-2], last}, 1)
		}
		o.checkStanding(o.standing())
		o.run(mishaps{})
		o.checkArrival(last)
		o.leave(mishaps{})
	}
}

func TestARelationshipThatWasRemovedAndStaysIsConfiguredAgain(t *testing.T) {
	a := design{plain("db"), plain("web", prepared("db"))}
	b := a.clone()
	b.node("web").scripts["create"]++
	story(t, mishaps{cancelAt: 1}, a, b, a)
}

func TestARelationshipThatIsReplacedUnderAnotherIDGoesBeforeItComes(t *testing.T) {
	a := design{plain("cache"), plain("db"), plain("web", prepared("cache"), prepared("db"))}
	b := design{plain("cache"), plain("db"), plain("web", prepared("db"))}
	b.node("db").scripts["create"]++
	b.node("web").links[0].wait = slices.Index(stateWaits, "[]")
	story(t, mishaps{}, a, b)
}

func TestAStartThatIsGoneIsUndoneOnce(t *testing.T) {
	a := design{plain("web")}
	b := a.clone()
	b.node("web").operations = toggled(b.node("web").operations, "start", "stop")
	t.Run("after it succeeded", func(t *testing.T) { story(t, mishaps{}, a, b, a) })
	t.Run("after it failed", func(t *testing.T) { story(t, mishaps{failAt: 1}, a, b, a) })
}

func TestANodeWhoseStartFailedDoesNotStandStartedAsItsRestartBegins(t *testing.T) {
	a := design{plain("web")}
	a.node("web").operations, a.node("web").daemon = []string{"create", "delete", "start", "stop"}, true
	b := a.clone()
	b.node("web").properties["start_own"]++
	story(t, mishaps{failAt: 2}, a, b, a)
}

func TestANewModifyAppliesOneOfTwoLikeChanges(t *testing.T) {
	a := design{plain("web")}
	b := a.clone()
	b.node("web").operations = toggled(b.node("web").operations, "modify")
	b.node("web").properties = map[string]int{"tuned": 1, "unread": 1}
	story(t, mishaps{}, a, b)
}

func TestATierRollsThoughWhatItUsedIsRemovedBesideIt(t *testing.T) {
	a := design{plain("db"), plain("pool", prepared("db"))}
	a.node("pool").count = 3
	b := a.clone()[1:]
	b.mend()
	b.node("pool").scripts["create"]++
	story(t, mishaps{}, a, b)
}

func TestATierRollsThoughItsRelationshipsTakeEachOthersIDs(t *testing.T) {
	a := design{plain("cache"), plain("pool"), plain("web", prepared("pool"))}
	a.node("pool").count = 3
	a.node("web").links[0].operations = []string{"pre_configure_target", "add_target", "remove_target"}
	b := a.clone()
	b.node("web").links = slices.Insert(b.node("web").links, 0, prepared("cache"))
	b.node("pool").scripts["create"]++
	story(t, mishaps{}, a, b)
	for step := 1; step <= 8; step++ {
		story(t, mishaps{failAt: step}, a, b, a)
	}
}

func TestARelationshipIsConfiguredAgainOnTheNewLifeOfItsTarget(t *testing.T) {
	a := design{plain("db"), plain("web", prepared("db"))}
	a.node("web").operations = []string{"create", "configure", "delete"}
	a.node("web").links[0].operations = []string{"pre_configure_target", "add_target", "remove_target"}
	b := a.clone()
	b.node("db").scripts["create"]++
	from, to := newVersion(t, a), newVersion(t, b)
	o := newOperator(t, 0, tally{})
	o.deploy(from)
	o.run(mishaps{failAt: 4}) // web's configure
	o.update(to, 1)
	o.run(mishaps{failAt: 2}) // db's create
	o.update(to, 1)
	o.run(mishaps{})
	o.checkArrival(to)
}

func TestANewStartThatNeverRanIsNotStopped(t *testing.T) {
	a := design{plain("web")}
	a.node("web").operations = []string{"create", "configure", "delete"}
	b := a.clone()
	b.node("web").operations = toggled(b.node("web").operations, "start", "stop")
	b.node("web").scripts["configure"]++
	c := b.clone()
	c.node("web").scripts["create"]++
	t.Run("by a restart", func(t *testing.T) { story(t, mishaps{cancelAt: 1}, a, b, b) })
	t.Run("by a teardown", func(t *testing.T) { story(t, mishaps{cancelAt: 1}, a, b, c) })
}
