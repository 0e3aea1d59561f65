//go:build e2e

package nfv_test

import (
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// The example gains a volume for each worker, and an image whose file the package lacks.
func TestFlavourFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := emptySite(t)
	const file, last = "Definitions/small.yaml", "\n    service_cp:\n"
	flavour := strings.Replace(harness.Read(t, harness.Path(t, "examples/vnf/"+file)), last, `
      requirements: [virtual_storage: data]
      artifacts:
        sw_image: { type: tosca.artifacts.nfv.SwImage, file: ../Files/absent.img }
    data:
      type: tosca.nodes.nfv.Vdu.VirtualBlockStorage
      properties: { virtual_block_storage_data: { size_of_storage: 1 MB } }`+last, 1)
	csar := s.Write("greeter.csar", s.pack(map[string]string{file: flavour}))
	g := &greeter{Engine: s.engine, site: s}
	deploy := []string{"deploy", csar, "--name", g.Name, "--compute", "docker", "-i", "image=" + s.image, "--profile-path", harness.Shared(t, etsiTypes)}

	s.Tutti(append(deploy, "--level", "busy")...).Exits(2)
	s.Tutti(append(deploy, "--flavour", "small", "--level", "busy")...).Exits(0)
	g.serves("worker_0", "worker_1", "worker_2")
	before := g.machines()
	g.Run("exec", before["worker_1"], "touch", "/mnt/data/own")
	if seen := g.Run("exec", before["worker_0"], "ls", "/mnt/data"); seen != "" || len(g.Own("volume")) < 3 {
		t.Errorf("worker_0 sees %q, and the volumes are %q: want one for each worker", seen, g.Own("volume"))
	}

	if s.Tutti("scale", g.Name, "worker=4", "--yes").Exits(1); len(g.machines()) != len(before) {
		t.Error("a scale past the vdu_profile has changed the machines")
	}
	s.Tutti("scale", g.Name, "worker=2", "--yes", "--allow-replace").Exits(0)
	g.serves("worker_0", "worker_1")
	for node, id := range g.machines() {
		if id != before[node] {
			t.Errorf("the scale has replaced %s", node)
		}
	}
	g.Run("exec", before["worker_1"], "ls", "/mnt/data/own")

	s.Tutti("undeploy", g.Name).Exits(0)
	g.isGone()
}
