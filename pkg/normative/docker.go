package normative

import _ "embed"

// Docker is a TOSCA 1.3 file that defines Tutti's own types for Docker.
//
//go:embed docker.yaml
var Docker string

// The node types in [Docker].
const (
	DockerRuntime   = "tutti.nodes.Docker.Runtime"
	DockerContainer = "tutti.nodes.Docker.Container"
	DockerNetwork   = "tutti.nodes.Docker.Network"
	DockerVolume    = "tutti.nodes.Docker.Volume"
)

// DockerImage is the standard's artifact type for a container's image.
const DockerImage = "tosca.artifacts.Deployment.Image.Container.Docker"
