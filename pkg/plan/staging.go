package plan

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// The steps that put a node's deployment artifacts on its host, and take them away.
const (
	// StagingRunner is the name of their runner.
	StagingRunner = "artifacts"
	// RemoveArtifacts is the operation of the step that takes them away.
	RemoveArtifacts = "remove"

	placeArtifacts   = "place"
	stagingInterface = "Tutti.Artifacts"
)

// IsStaging reports whether a step places or removes its node's artifacts. It has no Operation.
func IsStaging(step *modelv1.Step) bool { return step.GetInterface() == stagingInterface }

// StagedArtifacts returns, by name, those artifacts of a node that are verified or
// copied before it is created. Any other is in the working directory of whatever uses it.
func StagedArtifacts(types *modelv1.Types, node *modelv1.Node) []*modelv1.Artifact {
	var staged []*modelv1.Artifact
	for _, a := range node.GetArtifacts() {
		if a.GetDeployPath() == "" && (a.GetChecksum() == "" || implements(node, a)) {
			continue
		}
		if a.GetProcessor() == nil && !IsImage(types, a) {
			staged = append(staged, a)
		}
	}
	slices.SortFunc(staged, func(a, b *modelv1.Artifact) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return staged
}

func implements(node *modelv1.Node, a *modelv1.Artifact) bool {
	for _, iface := range node.GetInterfaces() {
		for _, operation := range iface.GetOperations() {
			if operation.GetImplementation().GetPrimary().GetName() == a.GetName() {
				return true
			}
		}
	}
	return false
}

// stagingActions returns what places a node's artifacts and what removes them, where there is a need.
func (p *planner) stagingActions(node *modelv1.Node) (place, remove action) {
	for _, a := range StagedArtifacts(p.model.GetTypes(), node) {
		operation := &modelv1.Operation{Range: a.GetRange()}
		place = cmp.Or(place, action{stagingInterface, placeArtifacts, operation})
		if a.GetDeployPath() != "" {
			remove = cmp.Or(remove, action{stagingInterface, RemoveArtifacts, operation})
		}
	}
	return place, remove
}

func (a action) stages() bool { return a.iface == stagingInterface }

// placedOn returns, for each queue, the nodes whose artifacts are placed there.
func (p *planner) placedOn() map[address.Queue][]string {
	placed := map[address.Queue]map[string]bool{}
	add := func(queue address.Queue, node *modelv1.Node) {
		if placed[queue] == nil {
			placed[queue] = map[string]bool{}
		}
		placed[queue][node.GetId()] = true
	}
	for v := range p.operations() {
		if v.action.stages() {
			add(address.QueueOf(v.placement.GetQueue()), v.node)
		}
	}
	for _, node := range p.model.GetNodes() {
		if woven := p.lifecycles[node.GetId()]; (woven == nil || woven.enters[initial].settled) && len(StagedArtifacts(p.model.GetTypes(), node)) > 0 {
			add(p.queueOf(node), node)
		}
	}
	sorted := map[address.Queue][]string{}
	for queue, nodes := range placed {
		sorted[queue] = slices.Sorted(maps.Keys(nodes))
	}
	return sorted
}

// checkStaging checks an artifact's checksum and deploy_path, as far as that needs no host.
func (c *artifactChecker) checkStaging(a *modelv1.Artifact, file string, at *modelv1.Range) {
	if a.GetChecksum() != "" {
		if _, err := artifact.ParseChecksum(a.GetChecksumAlgorithm(), a.GetChecksum()); err != nil {
			c.diagnostics.Errorf(diag.InvalidChecksum, at, "the checksum of %q cannot be used: %v", path.Base(file), err).
				Hintf("the algorithms are %s", artifact.Algorithms)
		} else if c.present[file] {
			c.diagnostics.Errorf(diag.InvalidChecksum, at, "%q is a folder, which cannot have a checksum", file)
		}
	}
	if to := a.GetDeployPath(); to != "" && !path.IsAbs(to) && !filepath.IsLocal(to) {
		c.diagnostics.Errorf(diag.InvalidDeployPath, at, "the deploy_path %q leaves the working directory", to).
			Hintf("give an absolute path")
	}
}

// IsImage reports whether an artifact goes to a provider or a runtime, and not to a host.
func IsImage(types *modelv1.Types, a *modelv1.Artifact) bool {
	return schema.Derives(types.GetArtifact(), a.GetType(), normative.Image)
}

// fileName leaves out all of an artifact's URL that may be secret.
func fileName(a *modelv1.Artifact) string {
	if !artifact.IsRemote(a) {
		return a.GetFile()
	}
	name, _, _ := strings.Cut(a.GetFile(), "?")
	return path.Base(name)
}

// refuseStagingInContainer keeps a path that is meant for a container off the machine that runs it.
func (p *planner) refuseStagingInContainer(node *modelv1.Node, diagnostics *diag.List) {
	for _, a := range StagedArtifacts(p.model.GetTypes(), node) {
		if a.GetDeployPath() != "" {
			diagnostics.Errorf(diag.Unsupported, a.GetRange(), "artifact %q has a deploy_path inside a container, which is not supported", a.GetName()).
				Hintf("copy it in an operation, which has its path in the variable %s", a.GetName())
		}
	}
}
