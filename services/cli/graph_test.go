package cli_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestSVGSaysWhatItNeeds(t *testing.T) {
	command := exec.Command("tutti", "graph", "../../examples/hello", "--normalized", "--format", "svg")
	command.Env = []string{"PATH=" + t.TempDir()}
	said, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(said), "error: SVG needs the program dot: install Graphviz") {
		t.Errorf("%v: %s", command.ProcessState, said)
	}
}
