package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/engine"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// edition returns an archive's first files, with those of a later revision's folder in their place.
func edition(all []txtar.File, folder string) (files []txtar.File) {
	for _, file := range all {
		name := strings.TrimPrefix(file.Name, folder+"/")
		if strings.HasPrefix(name, "v2/") || strings.HasPrefix(name, "v3/") {
			continue
		}
		files = append(slices.DeleteFunc(files, func(f txtar.File) bool { return f.Name == name }), txtar.File{Name: name, Data: file.Data})
	}
	return files
}

// standingOf gives a deployment only the editions that it asks for.
func (w *world) standingOf(d *engine.Deployment) *modelv1.Standing {
	editions := map[uint32]*modelv1.Edition{}
	for _, revision := range d.Revisions() {
		editions[revision.GetNumber()] = w.editions[revision.GetNumber()]
	}
	standing := d.Standing(editions)
	for number, edition := range standing.GetEditions() {
		if edition == nil {
			w.t.Fatalf("something stands on revision %d, which the deployment has let go", number)
		}
	}
	return standing
}

// update begins a change to other files.
func (w *world) update(files []txtar.File, heal ...string) error {
	standing := w.standingOf(w.deployment)
	model, pkg, diagnostics := completetest.Complete(w.t, files, complete.Options{Standing: standing.GetModel(), Attributes: standing.GetAttributes()})
	if model == nil {
		w.t.Fatalf("cannot complete: %v", diagnostics)
	}
	edition := &modelv1.Edition{Package: pkg, Options: w.revision.GetOptions()}
	difference := change.Compare(change.Request{Standing: standing, Model: model, Edition: edition, Heal: heal})
	planned, diagnostics := plan.Change(plan.Changing{Standing: standing, Difference: difference, Model: model, Edition: edition})
	if planned == nil {
		w.t.Fatalf("cannot plan the change: %v", diagnostics)
	}
	w.files, w.model, w.pkg, w.revision = files, model, pkg, proto.CloneOf(w.deployment.Revision())
	w.revision.Number++
	w.editions[w.revision.GetNumber()] = edition
	return w.beginFrom(w.deployment.Events(), engine.Documents{Model: model, Plan: planned, Standing: standing, Difference: difference})
}

// condensed returns documents as they are stored.
func condensed(documents engine.Documents) engine.Documents {
	if documents.Standing != nil {
		documents.Standing = engine.Condense(documents.Standing, documents.Difference, documents.Model)
	}
	return documents
}

// describe gives a line to each node and relationship that stands, and to what is owed.
func describe(standing *modelv1.Standing) string {
	var text strings.Builder
	part := func(id, what string, interfaces map[string]*modelv1.Interface) {
		fmt.Fprintf(&text, "%s %s", id, what)
		if revision, ok := standing.GetRevisions()[id]; ok {
			fmt.Fprintf(&text, ", as of %d", revision)
		}
		for _, iface := range slices.Sorted(maps.Keys(interfaces)) {
			for _, name := range slices.Sorted(maps.Keys(interfaces[iface].GetOperations())) {
				text.WriteString(describeOperation(standing, id+":"+iface+"."+name, name, interfaces[iface].GetOperations()[name]))
			}
		}
		for _, a := range standing.GetAttributes() {
			if a.GetTarget().GetOwner() == id && a.GetTarget().GetOperation() == "" {
				fmt.Fprintf(&text, ", %s = %s", a.GetTarget().GetName(), value.AppendJSON(nil, a.GetValue()))
			}
		}
		text.WriteString("\n")
	}
	for _, node := range standing.GetModel().GetNodes() {
		part(node.GetId(), plan.StateName(standing.GetStates()[node.GetId()]), node.GetInterfaces())
	}
	for _, r := range standing.GetModel().GetRelationships() {
		part(r.GetId(), "to "+r.GetTarget(), r.GetInterfaces())
	}
	for _, rerun := range standing.GetOwed() {
		fmt.Fprintf(&text, "%s owes %s\n", rerun.GetOwner(), rerun.GetOperation())
	}
	return text.String()
}

func describeOperation(standing *modelv1.Standing, id, name string, operation *modelv1.Operation) string {
	switch revision, pinned := standing.GetRevisions()[id]; {
	case pinned:
		return fmt.Sprintf(", %s is %s of %d", name, operation.GetImplementation().GetPrimary().GetFile(), revision)
	case slices.Contains(standing.GetUnfinished(), id):
		return ", began " + name
	case slices.Contains(standing.GetBegun(), id):
		return ", did " + name
	}
	return ""
}
