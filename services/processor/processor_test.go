package processor_test

import (
	"context"
	"log/slog"
	"net"
	"os"
	"slices"
	"testing"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	resolverv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolver/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/services/processor"
)

// peers serves the real parser and resolver, since one service may not import another.
type peers struct {
	parserv1.UnimplementedParserServiceServer
	resolverv1.UnimplementedResolverServiceServer
}

func (peers) Parse(_ context.Context, request *parserv1.ParseRequest) (*parserv1.ParseResponse, error) {
	result := parser.Parse(source.FS(request.GetPackage()), request.GetPackage().GetEntry(), parser.Options{})
	return &parserv1.ParseResponse{Template: result.Template, Diagnostics: result.Diagnostics}, nil
}

func (peers) Resolve(ctx context.Context, request *resolverv1.ResolveRequest) (*resolverv1.ResolveResponse, error) {
	solution, err := resolve.Local{}.Resolve(ctx, request.GetProblem())
	return &resolverv1.ResolveResponse{Solution: solution}, err
}

// process calls a processor whose peers are across a real connection.
func process(t *testing.T, pkg *modelv1.Package, texts map[string]string) *processorv1.ProcessResponse {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer(slog.New(slog.DiscardHandler))
	parserv1.RegisterParserServiceServer(server, peers{})
	resolverv1.RegisterResolverServiceServer(server, peers{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := rpc.Dial(listener.Addr().String(), grpc.WithNoProxy())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	client := processor.New(parserv1.NewParserServiceClient(conn), resolverv1.NewResolverServiceClient(conn)).Client()
	response, err := client.Process(t.Context(), &processorv1.ProcessRequest{Package: pkg, Inputs: &modelv1.Inputs{Texts: texts}})
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func single(text string) *modelv1.Package {
	return &modelv1.Package{Entry: "service.yaml", Files: []*modelv1.File{
		{Path: "service.yaml", Definition: true, Size: uint64(len(text)), Content: []byte(text)},
	}}
}

func TestDiagnosticsHaveSourceLines(t *testing.T) {
	response := process(t, single(`tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    cpus: { type: integer }
  node_templates:
    server: { type: tosca.nodes.Compute }
`), nil)
	if response.GetModel() != nil || len(response.GetDiagnostics()) != 1 {
		t.Fatalf("got %v, want one diagnostic and no model", response)
	}
	if d := response.GetDiagnostics()[0]; d.GetCode() != string(diag.MissingInput) || d.GetSourceLine() != "    cpus: { type: integer }" {
		t.Errorf("got %v", d)
	}
}

func TestParserErrorsEndTheWork(t *testing.T) {
	response := process(t, single(`tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    server: { type: Absent }
`), nil)
	if diagnostics := response.GetDiagnostics(); response.GetModel() != nil || len(diagnostics) != 1 || diagnostics[0].GetCode() != string(diag.UnknownType) {
		t.Errorf("got %v, want an unknown type and no model", response)
	}
}

func TestWordPress(t *testing.T) {
	const archive = "../../../shared/corpus/tosca-parser/data/CSAR/csar_wordpress.zip"
	if _, err := os.Stat(archive); err != nil {
		t.Skipf("the corpus is absent: %v", err)
	}
	opened, err := source.Open(archive)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	parsed := parser.Parse(opened.Files, opened.Entry, parser.Options{})
	pkg, err := opened.Package(source.Contents{Definitions: parsed.Definitions, Artifacts: parsed.Artifacts}, &diag.List{})
	if err != nil {
		t.Fatal(err)
	}
	response := process(t, pkg, map[string]string{
		"cpus": "2", "db_name": "blog", "db_user": "author", "db_pwd": "one", "db_root_pwd": "two", "db_port": "3306",
	})
	if response.GetModel() == nil {
		t.Fatal(response.GetDiagnostics())
	}

	var bindings []string
	for _, r := range response.GetModel().GetRelationships() {
		bindings = append(bindings, r.GetId()+" "+r.GetTarget()+"."+r.GetCapability())
	}
	if want := []string{
		"mysql_database_0.host.0 mysql_dbms_0.host",
		"mysql_dbms_0.host.0 server_0.host",
		"webserver_0.host.0 server_0.host",
		"wordpress_0.host.0 webserver_0.host",
		"wordpress_0.database_endpoint.0 mysql_database_0.database_endpoint",
	}; !slices.Equal(bindings, want) {
		t.Errorf("got the bindings %q, want %q", bindings, want)
	}
	inputs := topology.New(response.GetModel()).Node("wordpress_0").GetInterfaces()["Standard"].GetOperations()["configure"].GetInputs()
	if password := inputs["wp_db_password"].GetValue(); password.GetText() != "one" || !password.GetSensitive() {
		t.Errorf("the password is %v, want it to be \"one\" and sensitive", password)
	}
	if url := response.GetModel().GetOutputs()["website_url"].GetValue().GetReference(); url.GetOwner() != "server_0" || url.GetName() != "private_address" {
		t.Errorf("the output refers to %v, want the server's private address", url)
	}
}
