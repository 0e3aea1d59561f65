package parser_test

import (
	"errors"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	"github.com/tutti-tosca/tutti/services/parser"
)

func request(path, nodeType string) *parserv1.ParseRequest {
	content := []byte("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n    a: { type: " + nodeType + " }\n")
	return &parserv1.ParseRequest{Package: &modelv1.Package{Entry: path, Files: []*modelv1.File{
		{Path: path, Digest: digest.Of(content), Size: uint64(len(content)), Definition: true, Content: content},
	}}}
}

func TestParse(t *testing.T) {
	response, err := parser.New().Client().Parse(t.Context(), request("main.yaml", "Compute"))
	if nodes := response.GetTemplate().GetNodes(); err != nil || len(nodes) != 1 || nodes[0].Type != "tosca.nodes.Compute" {
		t.Errorf("got %v, %v", nodes, err)
	}
}

func TestFaultyTemplateHasDiagnostics(t *testing.T) {
	response, err := parser.New().Client().Parse(t.Context(), request("main.yaml", "Nothing"))
	if err != nil || response.Template != nil || len(response.Diagnostics) != 1 {
		t.Fatalf("got %v, %v", response, err)
	}
	if d := response.Diagnostics[0]; d.Code != string(diag.UnknownType) || d.SourceLine != "    a: { type: Nothing }" {
		t.Errorf("got %v", d)
	}
}

func TestFaultyPackageIsRefused(t *testing.T) {
	if _, err := parser.New().Client().Parse(t.Context(), request("../main.yaml", "Compute")); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
