package plan

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

func (p *planner) isImage(artifact *modelv1.Artifact) bool {
	return IsImage(p.model.GetTypes(), artifact)
}

// checkArtifacts makes sure that each operation can run, and that each artifact can reach its host.
func (p *planner) checkArtifacts() {
	c := p.checkImplementations()
	for _, node := range p.model.GetNodes() {
		for _, artifact := range node.GetArtifacts() {
			switch at := cmp.Or(artifact.GetRange(), node.GetRange()); {
			case !p.isImage(artifact):
				c.checkFile(artifact, at)
			case p.isContainer(node) && isDockerImage(p.topology, artifact):
			case !p.isCompute(node):
				p.diagnostics.Errorf(diag.Unsupported, at, "artifact %q is an image, and only a Compute's, or a container's Docker image, can be run", artifact.GetName())
			}
		}
	}
}

// checkImplementations makes sure that each operation can run.
func (p *planner) checkImplementations() *artifactChecker {
	c := p.newArtifactChecker()
	for v := range p.operations() {
		c.checkOperation(v)
	}
	return c
}

func (p *planner) newArtifactChecker() *artifactChecker {
	c := &artifactChecker{planner: p, present: map[string]bool{}, suggestions: map[string]string{}}
	for _, file := range p.pkg.GetFiles() {
		c.present[file.GetPath()] = false
		for folder := path.Dir(file.GetPath()); folder != "." && folder != "/"; folder = path.Dir(folder) {
			c.present[folder] = true
		}
	}
	return c
}

type artifactChecker struct {
	*planner
	present     map[string]bool   // the package's paths: true for a folder
	suggestions map[string]string // for missing paths
}

func (c *artifactChecker) checkOperation(v *vertex) {
	if !v.action.stages() {
		c.checkImplementation(v)
		c.checkInputs(v)
	}
}

func (c *artifactChecker) checkImplementation(v *vertex) {
	implementation := v.action.operation.GetImplementation()
	fallback := cmp.Or(v.action.at(), v.node.GetRange())
	for _, dependency := range implementation.GetDependencies() {
		c.checkFile(dependency, cmp.Or(dependency.GetRange(), fallback))
	}
	if v.action.isBuiltIn() {
		return
	}
	primary := implementation.GetPrimary()
	at := cmp.Or(primary.GetRange(), fallback)
	if primary == nil {
		c.diagnostics.Errorf(diag.MissingArtifact, at, "the implementation of %s has no primary artifact to run", v.action)
		return
	}
	c.checkFile(primary, at)
	if c.present[primary.GetFile()] {
		c.diagnostics.Errorf(diag.MissingArtifact, at, "%q is a folder, not a script", primary.GetFile())
	}
	if _, ok := Runner(c.model.GetTypes(), primary); !ok {
		kind := "artifacts of type " + primary.GetType()
		if primary.GetType() == "" {
			kind = path.Ext(fileName(primary)) + " files"
		}
		c.diagnostics.Errorf(diag.NoRunner, at, "cannot run %q: there is no runner for %s", fileName(primary), kind).
			Hintf("Tutti runs shell scripts (.sh), Python (.py), Ansible playbooks (.yml, .yaml) and Puppet manifests (.pp)")
	}
}

func (c *artifactChecker) checkFile(a *modelv1.Artifact, at *modelv1.Range) {
	file := artifact.Path(c.model.GetRepositories(), a)
	c.checkStaging(a, file, at)
	switch _, present := c.present[file]; {
	case !present && artifact.IsRemote(a):
		// A URL may hold a password, so it is not repeated.
		secret := strings.ContainsAny(a.GetFile(), "@?")
		if _, err := artifact.URL(c.model.GetRepositories(), a); err != nil {
			c.diagnostics.Errorf(diag.Unsupported, at, "this artifact cannot be fetched: %v", err).Hintf("put the file in the package").Sensitive(secret)
			return
		}
		c.diagnostics.Errorf(diag.MissingArtifact, at, "%q was not fetched with the package, and a server fetches nothing", path.Base(file)).
			Hintf("put the file in the package").Sensitive(secret)
	case !present:
		finding := c.diagnostics.Errorf(diag.MissingArtifact, at, "the package has no file %q", file)
		if near := c.suggest(file); near != "" {
			finding.Hintf("did you mean %q?", near)
		}
	}
}

// maxSuggestions bounds the searches of the package, each of which reads all its paths.
const maxSuggestions = 100

// suggest finds a path that is spelt much the same, or else the same name in another folder.
func (c *artifactChecker) suggest(missing string) string {
	near, searched := c.suggestions[missing]
	if searched || len(c.suggestions) == maxSuggestions {
		return near
	}
	near, found := diag.Nearest(missing, maps.Keys(c.present))
	if !found {
		sameName := func(file *modelv1.File) bool { return path.Base(file.GetPath()) == path.Base(missing) }
		if i := slices.IndexFunc(c.pkg.GetFiles(), sameName); i >= 0 {
			near = c.pkg.GetFiles()[i].GetPath()
		}
	}
	c.suggestions[missing] = near
	return near
}

func (c *artifactChecker) checkInputs(v *vertex) {
	for name, input := range v.action.operation.GetInputs() {
		if !isVariableName(name) {
			c.diagnostics.Errorf(diag.InvalidVariable, cmp.Or(input.GetRange(), v.action.at()),
				"input %q of %s cannot be an environment variable", name, v.action).
				Hintf("use letters, digits and underscores, and do not start with a digit").
				Sensitive(input.GetSensitive() || schema.SensitiveName(name))
		}
	}
}

// isVariableName reports whether a shell can read a variable of this name.
func isVariableName(name string) bool {
	for i, r := range name {
		letter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_'
		if !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}
