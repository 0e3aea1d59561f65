package convergence_test

import "testing"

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
		last := versions[len(versions)-1]
		o.update(last, 1)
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
	story(t, mishaps{}, a, b)
}
