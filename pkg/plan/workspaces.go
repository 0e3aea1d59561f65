package plan

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// layout says which of a package's files go where. A queue's working directory is the
// package without its definitions and what is addressed only elsewhere.
type layout struct {
	addressed addresses
	used      map[address.Queue]bool
	placed    map[address.Queue][]string
}

// layout addresses the artifacts of the whole model, and those of some further operations.
func (p *planner) layout(further []*vertex) *layout {
	l := &layout{addresses{p.model.GetRepositories(), map[string]map[address.Queue]bool{}}, map[address.Queue]bool{}, p.placedOn()}
	for _, v := range slices.AppendSeq(further, p.operations()) {
		queue := address.QueueOf(v.placement.GetQueue())
		if v.placement.GetQueue() != nil {
			l.used[queue] = true
		}
		if host := v.placement.GetAbout().GetQueue(); host != nil && p.isShared(v) {
			l.used[address.QueueOf(host)] = true
		}
		l.addressed.addOperation(v, queue)
		l.addressed.addNamedByInputs(v, p.topology)
	}
	for _, v := range p.uncalledOperations() {
		// That it could not be placed does not matter to an operation that never runs.
		l.addressed.addOperation(v, address.QueueOf(p.place(v, &diag.List{}).GetQueue()))
	}
	for _, node := range p.model.GetNodes() {
		l.addressed.addDeploymentArtifacts(node, p.queueOf(node))
	}
	return l
}

func (l *layout) workspaces(queues map[address.Queue]bool, pkg *modelv1.Package) []*modelv1.Workspace {
	var workspaces []*modelv1.Workspace
	for _, queue := range slices.SortedFunc(maps.Keys(queues), func(a, b address.Queue) int { return cmp.Compare(a.String(), b.String()) }) {
		if queue == address.Providers {
			continue
		}
		manifest, parts := &modelv1.Manifest{}, l.addressed.parts(queue)
		for _, file := range pkg.GetFiles() {
			if part, _ := source.SplitPart(file.GetPath()); parts[part] && !file.GetDefinition() && l.addressed.reaches(file.GetPath(), queue) {
				manifest.Files = append(manifest.Files, &modelv1.File{
					Path: file.GetPath(), Digest: file.GetDigest(), Size: file.GetSize(), Executable: file.GetExecutable(),
				})
			}
		}
		workspaces = append(workspaces, &modelv1.Workspace{Queue: queue.Proto(), Manifest: manifest, Placed: l.placed[queue]})
	}
	return workspaces
}

// addresses has the queues that each artifact's file or folder is meant for.
type addresses struct {
	repositories artifact.Repositories
	queues       map[string]map[address.Queue]bool
}

func (a addresses) add(sent *modelv1.Artifact, queue address.Queue) {
	file := artifact.Path(a.repositories, sent)
	if a.queues[file] == nil {
		a.queues[file] = map[address.Queue]bool{}
	}
	a.queues[file][queue] = true
}

// addOperation addresses an implementation, and the deployment artifacts of its
// node, whose paths the script is given.
func (a addresses) addOperation(v *vertex, queue address.Queue) {
	implementation := v.action.operation.GetImplementation()
	a.add(implementation.GetPrimary(), queue)
	for _, dependency := range implementation.GetDependencies() {
		a.add(dependency, queue)
	}
	a.addDeploymentArtifacts(v.from(), queue)
}

// addDeploymentArtifacts addresses the artifacts of a node that implement none of its operations.
func (a addresses) addDeploymentArtifacts(node *modelv1.Node, queue address.Queue) {
	if len(node.GetArtifacts()) == 0 {
		return
	}
	implements := map[string]bool{}
	for _, iface := range node.GetInterfaces() {
		for _, operation := range iface.GetOperations() {
			implements[operation.GetImplementation().GetPrimary().GetFile()] = true
		}
	}
	for _, artifact := range node.GetArtifacts() {
		if (!implements[artifact.GetFile()] || artifact.GetDeployPath() != "") && artifact.GetProcessor() == nil {
			a.add(artifact, queue)
		}
	}
}

// addNamedByInputs sends an artifact to an operation that is given its path
// by get_artifact, whichever node it belongs to.
func (a addresses) addNamedByInputs(v *vertex, graph *topology.Graph) {
	for _, input := range v.action.operation.GetInputs() {
		value.Contains(input.GetValue(), func(part *modelv1.Value) bool {
			if use, ok := artifact.UseOf(part); ok {
				a.add(graph.Node(use.Node).GetArtifacts()[use.Name], address.QueueOf(v.placement.GetQueue()))
			}
			return false
		})
	}
}

// parts returns the folders of the packages that a queue has a use for. The deployment's own is "".
func (a addresses) parts(queue address.Queue) map[string]bool {
	parts := map[string]bool{"": true}
	for file, queues := range a.queues {
		if part, _ := source.SplitPart(file); queues[queue] {
			parts[part] = true
		}
	}
	return parts
}

// reaches reports whether a file is addressed to a queue, or to none at all.
func (a addresses) reaches(file string, queue address.Queue) bool {
	elsewhere := false
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if a.queues[file][queue] {
			return true
		}
		elsewhere = elsewhere || a.queues[file] != nil
	}
	return !elsewhere
}
