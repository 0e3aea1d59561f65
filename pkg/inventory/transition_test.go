package inventory_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// market is an inventory in which the deployment "db" offers stores.
type market struct {
	*inventory.State
	t *testing.T
}

func (m market) commit(change *inventoryv1.Change, err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
	if change != nil {
		m.Apply(change)
	}
}

func stores(t *testing.T, count, places int, directive string) inventory.Source {
	t.Helper()
	model, _ := completetest.Compile(t, []txtar.File{{Name: "service.yaml", Data: fmt.Appendf(nil, `tosca_definitions_version: tosca_2_0
capability_types:
  Space: { properties: { places: { type: integer } } }
node_types:
  Store: { capabilities: { space: Space } }
service_template:
  node_templates:
    store: { type: Store, count: %d, capabilities: { space: { directives: [%s], properties: { places: %d } } } }
`, count, directive, places)}})
	return inventory.Source{Model: model, Read: topology.New(model).Initial}
}

// newMarket has two stores of four places, with the serial numbers 1 and 2. The deployment "app" has three places of the second.
func newMarket(t *testing.T) market {
	t.Helper()
	m := market{inventory.Restore(nil), t}
	m.commit(m.Reserve(time.Now(), "db", "db", nil))
	m.commit(m.Offer("db", stores(t, 2, 4, "external"), 0))
	m.commit(m.Reserve(time.Now(), "app", "app", takes("a", 2, 3)))
	return m
}

func takes(user string, serial uint64, places int64) []*inventoryv1.Holding {
	return []*inventoryv1.Holding{{Serial: serial, User: user, Capability: "space", Allocation: map[string]*modelv1.Value{"places": value.Int(places)}}}
}

func (m market) move(taken []*inventoryv1.Holding) (*inventoryv1.Change, error) {
	standing := &modelv1.Model{Relationships: []*modelv1.Relationship{{Id: "a"}}}
	return m.Transit(inventory.Transition{UID: "app", Name: "app", Taken: taken, Standing: standing})
}

func (m market) wantUse(want string) {
	m.t.Helper()
	var got []string
	for _, entry := range m.List() {
		var used int64
		for _, usage := range entry.GetUsage() {
			if usage.GetProperty() == "places" {
				used = usage.GetUsed().GetInteger()
			}
		}
		got = append(got, fmt.Sprintf("%s=%d", entry.GetName(), used))
	}
	if strings.Join(got, " ") != want {
		m.t.Errorf("the use is %q, want %q", got, want)
	}
}

func TestOldAndNewAreHeldUntilTheChangeSucceeds(t *testing.T) {
	m := newMarket(t)
	m.commit(m.move(takes("b", 1, 2)))
	m.wantUse("db/store[0]=2 db/store[1]=3")
	// This supersedes that, and the deployment's own three places do not count against its four.
	m.commit(m.move(takes("a", 2, 4)))
	m.wantUse("db/store[0]=0 db/store[1]=4")
	m.commit(m.move(takes("a", 2, 1)))
	m.wantUse("db/store[0]=0 db/store[1]=4")
	m.commit(m.Arrive("app", takes("a", 2, 1)), nil)
	m.wantUse("db/store[0]=0 db/store[1]=1")

	m.commit(m.Reserve(time.Now(), "other", "other", takes("a", 2, 2)))
	if change, err := m.move(takes("a", 2, 3)); change != nil || !errors.Is(err, inventory.ErrTaken) {
		t.Errorf("taking more than others leave gives %v and %v", change, err)
	}
}

func TestWhatOthersHoldIsNotTakenAway(t *testing.T) {
	for name, source := range map[string]inventory.Source{
		"removed": stores(t, 1, 4, "external"), "shrunk": stores(t, 2, 2, "external"), "no longer offered": stores(t, 2, 4, "internal"),
	} {
		change, err := newMarket(t).Transit(inventory.Transition{UID: "db", Name: "db", Source: source})
		if change != nil || err == nil || !strings.Contains(err.Error(), `"db/store[1]"`) || !strings.Contains(err.Error(), `the deployment "app"`) {
			t.Errorf("%s: got %v and %v", name, change, err)
		}
	}
}

func TestHoldersGetNewsOfChangedOffers(t *testing.T) {
	m := newMarket(t)
	m.commit(m.Reserve(time.Now(), "other", "other", takes("a", 1, 1)))
	m.commit(m.move(takes("b", 1, 1)))
	m.commit(m.Arrive("app", takes("b", 1, 1)), nil)
	stale := &modelv1.Model{Nodes: []*modelv1.Node{m.Snapshot().GetResources()[0].GetNode()}}
	if change, err := m.Offer("db", stores(t, 2, 4, "external"), 0); change != nil || err != nil || m.Outdated("app", stale, 0) != nil {
		t.Errorf("the same offers give %v and %v", change, err)
	}

	fewer := stores(t, 1, 2, "external")
	m.commit(m.Transit(inventory.Transition{UID: "db", Name: "db", Source: fewer}))
	m.wantUse("db/store[0]=2")
	if _, err := inventory.Restore(m.Snapshot()).Reserve(time.Now(), "late", "late", takes("a", 1, 1)); !errors.Is(err, inventory.ErrTaken) {
		t.Errorf("taking room that a change under way is about to remove gives %v", err)
	}
	m.commit(m.Offer("db", fewer, 3))
	m = market{inventory.Restore(m.Snapshot()), t}
	m.wantUse("db/store=2")
	if len(m.Untold()) != 2 {
		t.Fatalf("those with news are %v, want both holders", m.Untold())
	}
	for _, holder := range m.Untold() {
		news := holder.GetNews()[0]
		if news.GetProvider() != "db" || news.GetDepth() != 3 {
			t.Errorf("the news is %v", news)
		}
		m.commit(m.Told(holder.GetUid(), news.GetVersion()), nil)
	}
	if len(m.Untold()) > 0 || m.Outdated("app", stale, 0) == nil {
		t.Errorf("news is left for %v, or a model with the old values counts as current", m.Untold())
	}
}
