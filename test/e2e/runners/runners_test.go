//go:build e2e

// Package runners_test runs implementations with real Python, Ansible and Puppet.
package runners_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/test/harness"
)

const password = "correct-horse-battery"

// eachTool runs a test with each of three implementations that do the same.
func eachTool(t *testing.T, test func(t *testing.T, tool, primary string)) {
	t.Helper()
	for tool, primary := range map[string]string{"python3": "ops/create.py", "ansible-playbook": "ops/create.yml", "puppet": "ops/create.pp"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			harness.Need(t, tool)
			test(t, tool, primary)
		})
	}
}

// deploy returns also the path of the file that the implementation is to make.
func deploy(t *testing.T, s *harness.Sandbox, primary string, flags ...string) (result harness.Result, out string) {
	t.Helper()
	s.Unpack("testdata/template.txtar", "app")
	s.Edit("app/service.yaml", "PRIMARY", primary)
	out = s.Path("out")
	return s.Tutti(append([]string{"deploy", "app", "--name", "app", "-i", "out=" + out, "-i", "password=" + password}, flags...)...), out
}

func TestInputsArriveUnchangedAndOutputsComeBack(t *testing.T) {
	eachTool(t, func(t *testing.T, _, primary string) {
		t.Helper()
		s := harness.New(t)
		result, out := deploy(t, s, primary)
		result.Exits(0)
		want := "{{ 6 * 7 }} %{facts.kernel} $(id) Zoë\n{{ 1 + 1 }} %{a}\n" + password + "\npage\nconf\n"
		if diff := cmp.Diff(want, harness.Read(t, out)); diff != "" {
			t.Errorf("the file differs:\n%s", diff)
		}
		if diff := cmp.Diff(map[string]any{"next": 8081.0, "names": []any{"a", "app_0"}}, s.Outputs("app")); diff != "" {
			t.Errorf("the outputs differ:\n%s", diff)
		}
		s.Tutti("logs", "app").Exits(0).Says("the password is (sensitive)")
		harness.Nowhere(t, s.Dir, password, out)
		harness.Check(t, filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if name := entry.Name(); strings.HasSuffix(name, ".scratch") || name == ".puppet" {
				t.Errorf("%s was left behind", path)
			}
			return nil
		}))
	})
}

func TestAFailureFailsTheStep(t *testing.T) {
	eachTool(t, func(t *testing.T, _, primary string) {
		t.Helper()
		result, _ := deploy(t, harness.New(t), primary, "-i", "fail=true")
		result.Exits(1).Says("asked to fail", "exit status")
	})
}

func TestAMissingToolIsNamed(t *testing.T) {
	eachTool(t, func(t *testing.T, tool, primary string) {
		t.Helper()
		s := harness.New(t)
		s.Setenv("PATH", s.Mkdir("empty"))
		result, _ := deploy(t, s, primary)
		result.Exits(1).Says(`"` + tool + `" is not installed on this host`)
	})
}

func TestAPlaybookForNoHostFails(t *testing.T) {
	t.Parallel()
	harness.Need(t, "ansible-playbook")
	result, _ := deploy(t, harness.New(t), "ops/elsewhere.yml")
	result.Exits(1).Says("no play matched the host")
}
