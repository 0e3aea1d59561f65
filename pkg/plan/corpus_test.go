package plan_test

import (
	"errors"
	"io/fs"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/source"
)

func TestWordPress(t *testing.T) {
	const csar = "../../../shared/corpus/tosca-parser/data/CSAR/csar_wordpress.zip"
	opened, err := source.Open(csar)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the corpus is absent: no %s", csar)
	} else if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	parsed := parser.Parse(opened.Files, opened.Entry, parser.Options{})
	if parsed.Template == nil {
		t.Fatalf("parsing: %v", parsed.Diagnostics)
	}
	pkg, err := opened.Package(source.Contents{Definitions: parsed.Definitions, Artifacts: parsed.Artifacts}, &diag.List{})
	if err != nil {
		t.Fatal(err)
	}
	inputs := &modelv1.Inputs{Texts: map[string]string{
		"cpus": "2", "db_name": "blog", "db_user": "editor", "db_pwd": "secret", "db_root_pwd": "secret", "db_port": "3306",
	}}
	model, diagnostics, err := complete.Complete(t.Context(), parsed.Template, inputs, resolve.Local{}, complete.Options{})
	if model == nil {
		t.Fatalf("completing: %v %v", err, diagnostics)
	}

	deploy, diagnostics := plan.Deploy(model, pkg, &modelv1.PlanOptions{Compute: plan.ComputeLocal})
	want := []string{
		"mysql_dbms_0:Standard.create", "mysql_dbms_0:Standard.configure", "mysql_dbms_0:Standard.start",
		"mysql_database_0:Standard.configure",
		"webserver_0:Standard.create", "webserver_0:Standard.start",
		"wordpress_0:Standard.create", "wordpress_0:Standard.configure",
	}
	if got := operationIDs(deploy); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v\n%v", got, want, diagnostics)
	}
	want = []string{"mysql_database_0:Standard.configure", "webserver_0:Standard.start"}
	if got := operationsAfter(deploy, "wordpress_0:Standard.create"); !slices.Equal(got, want) {
		t.Errorf("WordPress is created after %v, want %v", got, want)
	}
}
