package normalize

import (
	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Artifacts returns the artifacts and implementations that name a file of the package.
func Artifacts(template *modelv1.Template) []*modelv1.Artifact {
	return artifactsWhere(template, func(a *modelv1.Artifact) bool { return a.File != "" && !artifact.IsRemote(a) })
}

// RemoteArtifacts returns the artifacts and implementations that name a URL or a repository.
func RemoteArtifacts(template *modelv1.Template) []*modelv1.Artifact {
	return artifactsWhere(template, artifact.IsRemote)
}

func artifactsWhere(template *modelv1.Template, wanted func(*modelv1.Artifact) bool) (artifacts []*modelv1.Artifact) {
	visitor{onArtifact: func(a *modelv1.Artifact) {
		if wanted(a) {
			artifacts = append(artifacts, a)
		}
	}}.template(template)
	return artifacts
}
