package cloud_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// checker writes down what it is asked. It has no machine with 9 CPUs, and no answer about one with 8.
type checker struct{ *memory }

func (m *memory) Checker(going []provider.Owner) provider.Checker {
	var nodes []string
	for _, owner := range going {
		nodes = append(nodes, owner.UID+"/"+owner.Node)
	}
	slices.Sort(nodes)
	_ = m.note("without %s", nodes)
	return checker{m}
}

func (c checker) Machine(_ context.Context, spec provider.MachineSpec) error {
	switch spec.CPUs {
	case 8:
		return errors.New("no answer")
	case 9:
		return fault.Newf(fault.ErrInvalid, "no such size for hunter2")
	}
	return c.note("machine %d %v", spec.CPUs, spec.NICs)
}

func (c checker) Network(_ context.Context, spec provider.NetworkSpec) error {
	return c.note("network %s", spec.CIDR)
}

func (c checker) Volume(_ context.Context, spec provider.VolumeSpec) error {
	return c.note("volume %d", spec.Size)
}

func (c checker) ExistingVolume(_ context.Context, id string) error { return c.note("volume %s", id) }

func (c checker) Address(_ context.Context, spec provider.AddressSpec) error {
	return c.note("address %s", spec.NetworkID)
}

func (c checker) Rule(spec provider.RuleSpec) error { return c.note("rule %s", spec.Sources) }

func TestAChangeIsCheckedWithWhatItsStepsWillRead(t *testing.T) {
	const vm = "without [UID/http_0 UID/vm_0]"
	for _, c := range []struct {
		old, new string
		want     []string
	}{
		{"num_cpus: 2", "num_cpus: 4", []string{vm, "machine 4 [{main-id invalid IP} {back_0-id 10.1.0.5}]"}},
		{"num_cpus: 2", "num_cpus: 9", []string{vm, `line 4: the provider sky cannot make node "vm": no such size for ***`}},
		{"num_cpus: 2", "num_cpus: 8", []string{vm, `line 4: the provider sky cannot tell whether it can make node "vm": no answer`}},
		{"10.1.0.0/24", "10.1.0.0/25", []string{
			"without [UID/back_0 UID/http_0 UID/vm_0]", "network 10.1.0.0/25", "machine 2 [{main-id invalid IP} {(planned) 10.1.0.5}]",
		}},
		{"network_name: main", "network_id: twin-2", []string{
			"without [UID/front_0 UID/http_0 UID/ip_0 UID/open_0 UID/vm_0]",
			"machine 2 [{twin-2 invalid IP} {back_0-id 10.1.0.5}]", "address twin-2", "rule [192.0.2.0/24]",
		}},
		{"network_name: main", "network_id: typo", []string{
			"without [UID/front_0 UID/http_0 UID/ip_0 UID/open_0 UID/vm_0]", "machine 2 [{(planned) invalid IP}]",
			`line 14: the provider sky cannot make node "front": the provider has no network "typo"`,
		}},
		{"size: 1 GB", "size: 2 GB", []string{"without [UID/data_0]", "volume 2000000000"}},
		{"size: 1 GB, snapshot_id: monday", "volume_id: theirs", []string{"without [UID/data_0]", "volume theirs"}},
		// Where nothing is torn down, nothing can be lost.
		{"plain: { type: Compute }", "plain: { type: Compute }\n    more: { type: Compute }", nil},
	} {
		if diff := cmp.Diff(c.want, checkSite(t, c.old, c.new)); diff != "" {
			t.Errorf("with %q:\n%s", c.new, diff)
		}
	}
}

// checkSite deploys the site, and returns what checking an edit asks of the provider, and then reports.
func checkSite(t *testing.T, old, edited string) []string {
	t.Helper()
	site, err := txtar.ParseFile("testdata/site.txtar")
	if err != nil {
		t.Fatal(err)
	}
	template := site.Files[0]
	r := deploy(t, []txtar.File{template})
	for attribute, v := range r.attributes {
		r.standing.Attributes = append(r.standing.Attributes, &modelv1.Assignment{Target: attribute.Reference(), Value: v})
	}
	template.Data = bytes.Replace(template.Data, []byte(old), []byte(edited), 1)
	model, pkg := completetest.Compile(t, []txtar.File{template})
	edition := &modelv1.Edition{Package: pkg, Options: r.standing.GetEditions()[1].GetOptions()}
	difference := change.Compare(change.Request{Standing: r.standing, Model: model, Edition: edition})
	planned, diagnostics := plan.Change(plan.Changing{Standing: r.standing, Difference: difference, Model: model, Edition: edition})
	if planned == nil {
		t.Fatal(diagnostics)
	}
	r.memory.calls = nil
	diagnostics, err = cloud.Check(t.Context(), cloud.Change{UID: "UID", Model: model, Plan: planned, Standing: r.standing},
		func(context.Context, string) (provider.Provider, func(string) string, error) {
			return r.memory, strings.NewReplacer("hunter2", "***").Replace, nil
		})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range diagnostics {
		r.memory.calls = append(r.memory.calls, fmt.Sprintf("line %d: %s", d.GetRange().GetLine(), d.GetMessage()))
	}
	return r.memory.calls
}
