package engine

import (
	"cmp"
	"path"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// stager gathers what an agent must do with artifacts before one step starts.
type stager struct {
	*Deployment
	step    *modelv1.Step
	staging *modelv1.Staging
}

func (d *Deployment) stager(step *modelv1.Step) *stager {
	return &stager{d, step, &modelv1.Staging{}}
}

func (d *Deployment) pathOf(a *modelv1.Artifact) string {
	return artifact.Path(d.Model().GetRepositories(), a)
}

// equip gives a task its artifacts. It comes after the task's inputs, which may ask for more.
func (s *stager) equip(task *modelv1.Task) {
	node := s.graph.Node(s.step.GetNode())
	for name, a := range node.GetArtifacts() {
		task.Artifacts[name] = s.place(node.GetId(), a)
	}
	implementation := plan.Operation(s.graph, s.step).GetImplementation()
	switch {
	case !plan.IsStaging(s.step):
		for _, a := range append([]*modelv1.Artifact{implementation.GetPrimary()}, implementation.GetDependencies()...) {
			// A node's own artifact is copied by the step that places it.
			if a.GetName() == "" {
				s.add(a, a.GetDeployPath(), false)
			} else {
				s.add(a, "", false)
			}
		}
	case s.step.GetOperation() == plan.RemoveArtifacts:
		task.Runner, s.staging.Holder, s.staging.Remove = plan.StagingRunner, node.GetId(), true
	default:
		task.Runner, s.staging.Holder = plan.StagingRunner, node.GetId()
		for _, a := range plan.StagedArtifacts(s.Model().GetTypes(), node) {
			s.add(a, a.GetDeployPath(), false)
		}
	}
	if len(s.staging.GetArtifacts()) > 0 || s.staging.GetRemove() || s.staging.GetDirectoryMark() != "" {
		task.Staging = s.staging
	}
}

// add has an artifact verified, and copied if there is a location.
func (s *stager) add(a *modelv1.Artifact, location string, temporary bool) {
	if location == "" && (a.GetChecksum() == "" || plan.IsImage(s.Model().GetTypes(), a)) {
		return
	}
	staged := &modelv1.StagedArtifact{
		File: s.pathOf(a), Checksum: a.GetChecksum(), ChecksumAlgorithm: a.GetChecksumAlgorithm(), Temporary: temporary,
	}
	if location != "" {
		staged.Destination = artifact.Destination(staged.GetFile(), location)
	}
	s.staging.Artifacts = append(s.staging.Artifacts, staged)
}

// place returns where the step finds a node's artifact: at its deploy_path on the
// node's own host, and anywhere else in the working directory.
func (s *stager) place(node string, a *modelv1.Artifact) string {
	if a.GetDeployPath() == "" || a.GetProcessor() != nil {
		return s.pathOf(a)
	}
	for _, workspace := range s.plan.GetWorkspaces() {
		_, placed := slices.BinarySearch(workspace.GetPlaced(), node)
		if placed && address.QueueOf(workspace.GetQueue()) == address.QueueOf(s.step.GetPlacement().GetQueue()) {
			return artifact.Destination(s.pathOf(a), a.GetDeployPath())
		}
	}
	return s.pathOf(a)
}

// artifactPath answers get_artifact. Outside a step there is no host, so a path
// that is not absolute is from the working directory.
func (r *reading) artifactPath(use artifact.Use) *modelv1.Value {
	a := r.graph.Node(use.Node).GetArtifacts()[use.Name]
	place := r.pathOf(a)
	if use.Location == artifact.Temporary {
		use.Location = ""
		if r.stager != nil {
			use.Location = path.Join("tutti-temporary", address.Token(r.stager.step.GetId()), address.Token(use.Node), address.Token(use.Name)) + "/"
		}
	}
	if location := cmp.Or(use.Location, a.GetDeployPath()); location != "" {
		place = artifact.Destination(place, location)
	}
	if r.stager == nil {
		return value.Text(place)
	}
	if use.Location == "" {
		place = r.stager.place(use.Node, a)
	}
	if use.Location != "" || use.Node != r.stager.step.GetNode() {
		r.stager.add(a, use.Location, use.Remove)
	}
	if path.IsAbs(place) {
		return value.Text(place)
	}
	r.stager.staging.DirectoryMark = "<directory of " + r.revision.GetUid() + ">"
	return value.Text(r.stager.staging.GetDirectoryMark() + "/" + place)
}
