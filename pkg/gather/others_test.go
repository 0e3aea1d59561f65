package gather_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/gather"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/source"
)

const withOthers = `
-- app/TOSCA.meta --
CSAR-Version: 2.0
Created-By: Ann
Entry-Definitions: main.yaml
Other-Definitions: main.yaml "small one.yaml" types.yaml
-- app/types.yaml --
tosca_definitions_version: tosca_2_0
node_types: { Service: {} }
-- app/main.yaml --
tosca_definitions_version: tosca_2_0
imports: [types.yaml]
service_template:
  node_templates: { service: { type: Service, directives: [substitute] } }
-- app/small one.yaml --
tosca_definitions_version: tosca_2_0
imports: [types.yaml, part.yaml]
service_template:
  substitution_mappings: { node_type: Service }
  node_templates: { part: { type: Part } }
-- catalog/part.yaml --
tosca_definitions_version: tosca_2_0
node_types: { Part: {} }
`

func parseText(t *testing.T, text string) (*source.Source, gather.Result) {
	t.Helper()
	folder := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(text)), folder); err != nil {
		t.Fatal(err)
	}
	return parse(t, folder, "app")
}

func TestOtherDefinitionsAreSubstitutes(t *testing.T) {
	opened, here := parseText(t, withOthers)
	substitutes := here.Template.GetSubstitutes()
	if len(substitutes) != 1 || substitutes[0].GetNodes()[0].GetType() != "Part" {
		t.Fatal(substitutes, here.Diagnostics)
	}
	pkg, err := opened.Package(source.Contents{Definitions: here.Definitions}, &diag.List{})
	if err != nil {
		t.Fatal(err)
	}
	pkg = source.Definitions(pkg)
	there := parser.Parse(source.FS(pkg), pkg.GetEntry(), parser.Options{Others: pkg.GetOthers()})
	if diff := cmp.Diff(here.Template, there.Template, protocmp.Transform()); diff != "" {
		t.Errorf("-here +there:\n%s%v", diff, there.Diagnostics)
	}
}

func TestOtherDefinitionsAreChecked(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"type: Part }", "type: Prat }", "small one.yaml:5 unknown-type"},
		{"{ type: Service, directives: [substitute] }", "{ type: Part }", "main.yaml:4 unknown-type"},
		{"  substitution_mappings: { node_type: Service }\n", "", "small one.yaml:3 unused-topology"},
		{"{ Part: {} }", "{ Part: {}, Service: {} }", "tutti-imports/profiles/1/part.yaml:2 duplicate-name"},
	} {
		_, result := parseText(t, strings.Replace(withOthers, c.old, c.replacement, 1))
		var got []string
		for _, d := range diag.Grade(result.Diagnostics, false) {
			got = append(got, fmt.Sprintf("%s:%d %s", d.GetRange().GetFile(), d.GetRange().GetLine(), d.GetCode()))
		}
		if diff := cmp.Diff([]string{c.want}, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}
