package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// identity is what counts of an artifact. Its path in the package does not.
type identity struct{ content, deployPath, properties string }

func sourceOf(before, after identity) string { return fmt.Sprintf("artifact %q %q", before, after) }

// files has the digest of each file and folder, by view and path.
type files map[fileView]map[string]string

// fileView is an edition's files as a working directory has them, with
// cleaned scripts, or else verbatim, as they are put at a deploy_path.
type fileView struct {
	edition  *modelv1.Edition
	verbatim bool
}

// digestAsRun returns the digest of a file as a working directory has it.
func digestAsRun(file *modelv1.File) string { return cmp.Or(file.GetCleanedDigest(), file.GetDigest()) }

func (f files) of(view fileView) map[string]string {
	switch {
	case f[view] != nil:
	case view.verbatim:
		f[view] = plan.Digests(view.edition.GetPackage(), (*modelv1.File).GetDigest)
	default:
		f[view] = plan.Digests(view.edition.GetPackage(), digestAsRun)
	}
	return f[view]
}

func (f files) identify(in side, edition *modelv1.Edition, a *modelv1.Artifact) identity {
	if a.GetFile() == "" {
		return identity{}
	}
	repositories := in.Model().GetRepositories()
	view := fileView{edition: edition, verbatim: a.GetDeployPath() != ""}
	id := identity{content: f.of(view)[artifact.Path(repositories, a)], deployPath: a.GetDeployPath()}
	if id.content == "" {
		// The package lacks it, as it does an image in a registry, so its name has to do.
		id.content = strings.Join([]string{repositories[a.GetRepository()].GetUrl(), a.GetFile(), a.GetVersion(), a.GetChecksum()}, "\n")
	}
	for _, name := range namesOf(nil, a.GetProperties()) {
		id.properties += name + "=" + value.Key(a.GetProperties()[name]) + "\n"
	}
	return id
}

func (f files) identifyAll(in side, edition *modelv1.Edition, artifacts []*modelv1.Artifact) (ids []identity) {
	for _, a := range artifacts {
		ids = append(ids, f.identify(in, edition, a))
	}
	return ids
}

// compareArtifacts finds the readings of a node's deployment artifacts, beside those of the operations that name them.
func (c *comparison) compareArtifacts(s *subject, edition *modelv1.Edition) {
	for _, name := range namesOf(s.oldNode.GetArtifacts(), s.node.GetArtifacts()) {
		old, a := s.oldNode.GetArtifacts()[name], s.node.GetArtifacts()[name]
		before, after := c.files.identify(c.before, edition, old), c.files.identify(c.after, c.edition, a)
		if before == after {
			continue
		}
		r := reading{source: sourceOf(before, after), cause: &modelv1.Cause{Subject: fmt.Sprintf("artifact %q", name), Range: a.GetRange()}}
		switch {
		case plan.IsImage(c.after.Model().GetTypes(), a), plan.IsImage(c.before.Model().GetTypes(), old):
			// A provider's inputs have it, if it is used at all.
			s.explain(r.cause)
		case before.deployPath != after.deployPath:
			r.source, r.cause.Subject = "", "the deploy_path of "+r.cause.GetSubject()
			r.cause.Before, r.cause.After = fmt.Sprintf("%q", before.deployPath), fmt.Sprintf("%q", after.deployPath)
			c.read(s, plan.Duty{Role: roleCreate}, r)
		case after.deployPath != "":
			c.read(s, plan.Duty{Role: roleCreate}, r)
			c.rerun(s, rolePlace)
		case !isNamed(s.oldNode, name) && !isNamed(s.node, name):
			c.readUnnamed(s, r)
		}
	}
}

// readUnnamed gives an artifact that no operation names to the first that runs, since each is told its path.
func (c *comparison) readUnnamed(s *subject, r reading) {
	if i := slices.IndexFunc(s.duties, func(d plan.Duty) bool { return builds(d.Role) && !d.IsBuiltIn() }); i >= 0 {
		c.read(s, s.duties[i], r)
		return
	}
	r.cause.Effect = runsNothing
	s.explain(r.cause)
}

// isNamed reports whether one of a node's operations runs an artifact, depends on it or is given its path.
func isNamed(node *modelv1.Node, name string) bool {
	a := node.GetArtifacts()[name]
	is := func(other *modelv1.Artifact) bool { return a != nil && other.GetFile() == a.GetFile() }
	uses := func(v *modelv1.Value) bool {
		use, ok := artifact.UseOf(v)
		return ok && use.Node == node.GetId() && use.Name == name
	}
	for _, iface := range node.GetInterfaces() {
		for _, operation := range iface.GetOperations() {
			if i := operation.GetImplementation(); is(i.GetPrimary()) || slices.ContainsFunc(i.GetDependencies(), is) {
				return true
			}
			for _, input := range operation.GetInputs() {
				if value.Contains(given(input), uses) {
					return true
				}
			}
		}
	}
	return false
}
