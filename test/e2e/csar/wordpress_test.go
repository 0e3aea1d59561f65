//go:build e2e

// Package csar_test deploys an archive that was written for another tool: the
// single-instance WordPress CSAR of OpenStack's tosca-parser.
package csar_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tutti-tosca/tutti/test/harness"
)

const archive = "corpus/tosca-parser/data/CSAR/csar_wordpress.zip"

var flags = strings.Fields(`--compute local -i cpus=2 -i db_name=blog -i db_user=editor
	-i db_pwd=editors-secret -i db_root_pwd=roots-secret -i db_port=3306`)

type operation struct{ step, script string }

var (
	installDBMS        = operation{"mysql_dbms_0:Standard.create", "MYSQLDBMS/install"}
	configureDBMS      = operation{"mysql_dbms_0:Standard.configure", "MYSQLDBMS/configure"}
	startDBMS          = operation{"mysql_dbms_0:Standard.start", "MYSQLDBMS/start"}
	configureDatabase  = operation{"mysql_database_0:Standard.configure", "MYSQLDatabase/configure"}
	installWebServer   = operation{"webserver_0:Standard.create", "WebServer/install"}
	startWebServer     = operation{"webserver_0:Standard.start", "WebServer/start"}
	installWordPress   = operation{"wordpress_0:Standard.create", "WordPress/install"}
	configureWordPress = operation{"wordpress_0:Standard.configure", "WordPress/configure"}

	// follows gives each operation those that must have ended just before it.
	follows = map[operation][]operation{
		installDBMS:        nil,
		configureDBMS:      {installDBMS},
		startDBMS:          {configureDBMS},
		configureDatabase:  {startDBMS},
		installWebServer:   nil,
		startWebServer:     {installWebServer},
		installWordPress:   {configureDatabase, startWebServer},
		configureWordPress: {installWordPress},
	}
)

func run(s *harness.Sandbox, command, path string, more ...string) harness.Result {
	return s.Tutti(slices.Concat([]string{command, path}, flags, more)...).Exits(0)
}

func TestPlanHasTheRightOrder(t *testing.T) {
	var plan struct {
		Operations []struct {
			ID    string
			After []string
		}
	}
	run(harness.New(t), "plan", harness.Shared(t, archive), "--format", "json").Decode(&plan)

	after := map[string][]string{}
	for _, operation := range plan.Operations {
		after[operation.ID] = operation.After
	}
	want := map[string][]string{}
	for later, earlier := range follows {
		want[later.step] = nil
		for _, operation := range earlier {
			want[later.step] = append(want[later.step], operation.step)
		}
	}
	if diff := cmp.Diff(want, after, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("what each operation waits for (-want +got):\n%s", diff)
	}
}

func TestDeployAsItIs(t *testing.T) {
	s := harness.New(t)
	progress := run(s, "deploy", harness.Shared(t, archive), "--name", "wp").Says("website_url", "127.0.0.1").Output()

	for later, earlier := range follows {
		for _, operation := range earlier {
			if ended := strings.LastIndex(progress, operation.step); ended < 0 || strings.Index(progress, later.step) < ended {
				t.Errorf("the progress does not show %s before %s", operation.step, later.step)
			}
		}
	}
	if got := s.Outputs("wp")["website_url"]; got != "127.0.0.1" {
		t.Errorf("website_url is %q", got)
	}
	s.Tutti("undeploy", "wp").Exits(0)
}

// The archive's scripts are empty, so this test deploys a copy in which they
// keep a record.
func TestScriptsRunInOrderWithTheirInputs(t *testing.T) {
	s := harness.New(t)
	original, err := zip.OpenReader(harness.Shared(t, archive))
	harness.Check(t, err)
	defer original.Close()
	folder := filepath.Join(s.Dir, "wordpress")
	harness.Check(t, os.CopyFS(folder, original))
	r := s.Record("wordpress/Scripts")
	var copied bytes.Buffer
	writer := zip.NewWriter(&copied)
	harness.Check(t, writer.AddFS(os.DirFS(folder)))
	harness.Check(t, writer.Close())

	run(s, "deploy", s.Write("wordpress.zip", copied.Bytes()), "--name", "wp")

	var scripts []string
	for later, earlier := range follows {
		scripts = append(scripts, later.script)
		for _, operation := range earlier {
			r.InOrder(operation.script, later.script)
		}
	}
	r.Ran(scripts...)
	// They share a host, which runs one operation at a time.
	r.InOrder(r.Begun()...)

	for operation, inputs := range map[operation]map[string]string{
		configureDBMS:      {"root_password": "roots-secret"},
		configureDatabase:  {"db_name": "blog", "db_user": "editor", "db_password": "editors-secret", "db_root_password": "roots-secret"},
		configureWordPress: {"wp_db_name": "blog", "wp_db_user": "editor", "wp_db_password": "editors-secret"},
		installWordPress:   {"NODE": "wordpress", "INSTANCE": "wordpress_0", "wp_db_password": ""},
	} {
		environment := r.Environment(operation.script)
		for name, want := range inputs {
			if environment[name] != want {
				t.Errorf("%s got %s=%q, want %q", operation.script, name, environment[name], want)
			}
		}
	}
}
