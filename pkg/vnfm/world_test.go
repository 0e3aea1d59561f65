package vnfm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

const (
	instantiate   = nfvv1.Operation_OPERATION_INSTANTIATE
	scale         = nfvv1.Operation_OPERATION_SCALE
	scaleToLevel  = nfvv1.Operation_OPERATION_SCALE_TO_LEVEL
	changeFlavour = nfvv1.Operation_OPERATION_CHANGE_FLAVOUR
	terminate     = nfvv1.Operation_OPERATION_TERMINATE
	heal          = nfvv1.Operation_OPERATION_HEAL
	operate       = nfvv1.Operation_OPERATION_OPERATE
	modify        = nfvv1.Operation_OPERATION_MODIFY_INFO

	small    = `{"flavourId": "small"}`
	scaleOut = `{"type": "SCALE_OUT", "aspectId": "web", "numberOfSteps": 2}`
)

// world is a real store with two managers and one instance, and plays all their ports.
type world struct {
	t *testing.T
	*Manager
	other *Manager
	id    string

	mu      sync.Mutex
	script  script
	vnfcs   int
	works   []Work
	retries []bool
	cancels chan bool
	events  []*nfvv1.Event
}

// script is how the ports behave.
type script struct {
	// A run with a cause fails after it has gone one VNFC toward its shape, or none if it is barren.
	cause               string
	barren              bool
	hangRun, hangGrant  bool
	grant               Grant
	refusal, unplanned  error
	loseNextPublication bool
	severalAccounts     bool
	// rebuilds is a VNFC that any work would replace.
	rebuilds string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	s, _ := storetest.Open(t)
	w := &world{t: t, cancels: make(chan bool, 1)}
	w.Manager, w.other = w.replica(s), w.replica(s)
	instance, err := w.Create(t.Context(), "p", object(t, `{"vnfdId": "d", "vnfInstanceName": "n", "metadata": {"a": {"b": 1, "c": 2}}}`))
	must(t, err)
	w.id = instance.GetId()
	return w
}

func (w *world) replica(s *store.Store) *Manager {
	m := New(s, w, engine{w}, w, w, slog.New(slog.DiscardHandler))
	m.flavour = func(_ context.Context, _ *nfvv1.Instance, id string) (sizes, error) {
		if id != "small" && id != "large" {
			return nil, fault.Newf(fault.ErrInvalid, "no flavour %s", id)
		}
		return flavour{}, nil
	}
	m.Start()
	w.t.Cleanup(m.Close)
	return m
}

// flavour has one VNFC, and one more for each of three levels.
type flavour struct{}

func (flavour) MaxLevels() map[string]uint32 { return map[string]uint32{"web": 3} }

func (flavour) Has(name string) bool { return name != "spare" }

func (f flavour) AtLevel(level string) (*modelv1.VnfShape, error) {
	if n := slices.Index([]string{"", "one"}, level); n >= 0 {
		return f.Scaled(nil, map[string]uint32{"web": uint32(n)})
	}
	return nil, fault.Newf(fault.ErrInvalid, "no level %s", level)
}

func (flavour) Scaled(_ *modelv1.VnfShape, levels map[string]uint32) (*modelv1.VnfShape, error) {
	level, ok := levels["web"]
	if !ok || level > 3 {
		return nil, fault.Newf(fault.ErrInvalid, "out of bounds")
	}
	return &modelv1.VnfShape{Levels: maps.Clone(levels), Counts: map[string]uint32{"vdu": level + 1}}, nil
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) play(s script) { w.locked(func() { w.script = s }) }

func (w *world) playing() (s script) {
	w.locked(func() { s = w.script })
	return s
}

func (w *world) Find(_ context.Context, _, vnfdID string) (Package, error) {
	if vnfdID != "d" {
		return Package{}, fault.ErrNotFound
	}
	return Package{ID: "pkg", Product: &nfvv1.Product{VnfdId: vnfdID}}, nil
}

func (w *world) Grant(ctx context.Context, _ *nfvv1.Instance, _ *nfvv1.Occurrence, _ *modelv1.VnfShape, _ []*nfvv1.ResourceChange) (Grant, error) {
	s := w.playing()
	if s.hangGrant {
		<-ctx.Done() // and then it is granted, too late
	}
	return s.grant, s.refusal
}

func (w *world) Publish(_ context.Context, event *nfvv1.Event) (err error) {
	w.locked(func() {
		if !slices.ContainsFunc(w.events, func(e *nfvv1.Event) bool { return e.GetId() == event.GetId() }) {
			w.events = append(w.events, event)
		}
		if w.script.loseNextPublication {
			w.script.loseNextPublication, err = false, fault.ErrUnavailable
		}
	})
	return err
}

type engine struct{ *world }

func (engine) Template(context.Context, string) (*modelv1.Template, error) {
	return &modelv1.Template{}, nil
}

func (e engine) Account(_ context.Context, _ string, vimIDs []string) (string, error) {
	if len(vimIDs) == 0 && e.playing().severalAccounts {
		return "", fault.Newf(fault.ErrInvalid, "which account?")
	}
	return append(vimIDs, "only")[0], nil
}

func (e engine) Preview(_ context.Context, work Work) (changes []*nfvv1.ResourceChange, _ []string, _ error) {
	for _, id := range append(strings.Fields(e.playing().rebuilds), work.Heal...) {
		changes = append(changes, &nfvv1.ResourceChange{Resource: &nfvv1.Resource{Id: id}, Effect: nfvv1.Effect_EFFECT_MODIFIED})
	}
	return changes, nil, e.playing().unplanned
}

func (e engine) Do(ctx context.Context, work Work, retry bool) (string, error) {
	s := e.playing()
	e.locked(func() { e.works, e.retries = append(e.works, work), append(e.retries, retry) })
	if s.hangRun {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case force := <-e.cancels:
			return fmt.Sprint("forceful ", force), nil
		}
	}
	e.locked(func() {
		if want := int(work.Shape.GetCounts()["vdu"]); s.cause == "" {
			e.vnfcs = want
		} else if !s.barren {
			e.vnfcs += max(-1, min(1, want-e.vnfcs))
		}
	})
	return s.cause, nil
}

func (e engine) Cancel(_ context.Context, _ *nfvv1.Instance, force bool) error {
	select {
	case e.cancels <- force:
	default:
	}
	return nil
}

func (e engine) Resources(context.Context, *nfvv1.Instance) (all []*nfvv1.Resource, _ error) {
	e.locked(func() {
		for i := range e.vnfcs {
			all = append(all, &nfvv1.Resource{Kind: nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE, Id: fmt.Sprint("vdu", i), ResourceId: "r"})
		}
	})
	return all, nil
}

// do begins an operation at one replica, and waits at the other for a state.
func (w *world) do(operation nfvv1.Operation, request, state string) *nfvv1.Occurrence {
	w.t.Helper()
	o, err := w.other.Begin(w.t.Context(), "p", w.id, operation, 2, object(w.t, request))
	must(w.t, err)
	return w.await(o, state)
}

func (w *world) await(o *nfvv1.Occurrence, state string) *nfvv1.Occurrence {
	w.t.Helper()
	w.until("the state "+state, func() bool {
		var err error
		o, err = w.Occurrence(w.t.Context(), "p", o.GetId())
		must(w.t, err)
		return StateName(o.GetState()) == state
	})
	return o
}

func (w *world) until(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain for %s: %v", what, w.dossier())
		}
	}
}

func (w *world) dossier() *nfvv1.Dossier {
	w.t.Helper()
	d, err := w.dossiers.get(w.t.Context(), placeOf("p", w.id))
	must(w.t, err)
	return d
}

func (w *world) instance() *nfvv1.Instance { return w.dossier().GetInstance() }

func (w *world) settle() { w.until("rest", func() bool { return !busy(w.dossier()) }) }

// runs returns the calls of Do so far.
func (w *world) runs() (works []Work, retries []bool) {
	w.locked(func() { works, retries = slices.Clone(w.works), slices.Clone(w.retries) })
	return works, retries
}

func (w *world) wantEvents(want string) {
	w.t.Helper()
	w.settle()
	var got []string
	w.locked(func() {
		for _, event := range w.events {
			switch {
			case event.GetDeleted():
				got = append(got, "deleted")
			case event.GetOccurrence() == nil:
				got = append(got, "created")
			default:
				got = append(got, StateName(event.GetOccurrence().GetState()))
			}
		}
	})
	equal(w.t, got, "["+want+"]")
}

// wantSize compares the shape's count of VNFCs, and the resources.
func (w *world) wantSize(count, resources int) {
	w.t.Helper()
	instance := w.instance()
	equal(w.t, []int{int(instance.GetShape().GetCounts()["vdu"]), len(instance.GetResources())}, []int{count, resources})
}

func effects(o *nfvv1.Occurrence) (all []string) {
	for _, change := range o.GetChanges() {
		all = append(all, change.GetResource().GetId()+":"+change.GetEffect().String()[len("EFFECT_"):])
	}
	return all
}

func object(t *testing.T, text string) *structpb.Struct {
	t.Helper()
	s := &structpb.Struct{}
	must(t, s.UnmarshalJSON([]byte(text)))
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFault(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want one of the kind %q", err, kind)
	}
}

// equal compares values as they print.
func equal(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
