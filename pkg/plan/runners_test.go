package plan_test

import (
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

func TestRunner(t *testing.T) {
	types := &modelv1.Types{Artifact: map[string]*modelv1.Type{
		"acme.Playbook": {Ancestors: []string{"tosca.artifacts.Implementation.Ansible"}},
		"acme.Manifest": {FileExtensions: []string{"pp"}},
		"acme.Chart":    {FileExtensions: []string{"yaml"}},
	}}
	for _, c := range []struct{ kind, file, want string }{
		{"", "install", plan.ShellRunner},
		{"", "a.py", plan.PythonRunner},
		{"", "a.yaml", plan.AnsibleRunner},
		{"", "a.ansible", plan.AnsibleRunner},
		{"", "a.rb", ""},
		{normative.File, "a.pp", plan.PuppetRunner},
		{normative.File, "install", ""},
		{normative.Python, "a.sh", plan.PythonRunner},
		{"org.alien4cloud.artifacts.AnsiblePlaybook", "a", plan.AnsibleRunner},
		{"acme.Playbook", "a", plan.AnsibleRunner},
		{"acme.Manifest", "a", plan.PuppetRunner},
		{"acme.Chart", "a.yaml", ""},
	} {
		got, ok := plan.Runner(types, &modelv1.Artifact{Type: c.kind, File: c.file})
		if got != c.want || ok != (c.want != "") {
			t.Errorf("%q of type %q: got %q, %v, want %q", c.file, c.kind, got, ok, c.want)
		}
	}
}
