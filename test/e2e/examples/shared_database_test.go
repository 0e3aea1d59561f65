//go:build e2e

package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// sharedDatabase deploys the example's database as "db". It returns the scripts'
// records, and a function that lists the tables on disk.
func sharedDatabase(t *testing.T, s *harness.Sandbox) (*harness.Recorder, func() []string) {
	t.Helper()
	harness.Check(t, os.CopyFS(filepath.Join(s.Dir, "shared"), os.DirFS(harness.Path(t, "examples/shared-database"))))
	r := s.Record("shared")
	s.Tutti("deploy", "shared/database.yaml", "--name", "db", "-i", "directory="+s.Mkdir("data")).Exits(0)
	path := fmt.Sprint(s.Outputs("db")["path"])
	return r, func() (tables []string) {
		files, err := os.ReadDir(path)
		harness.Check(t, err)
		for _, file := range files {
			tables = append(tables, file.Name())
		}
		return tables
	}
}

func TestSharedDatabase(t *testing.T) {
	s := harness.New(t)
	r, tables := sharedDatabase(t, s)
	s.Tutti("plan", "shared/app.yaml", "-i", "table=orders").Exits(0).Says("add_source")
	s.Tutti("deploy", "shared/app.yaml", "--name", "shop", "-i", "table=orders").Exits(0)
	if got := tables(); !slices.Equal(got, []string{"orders"}) {
		t.Errorf("the tables are %q", got)
	}
	s.Tutti("inventory", "list").Exits(0).Says("db/database", "tables 1 of 5", "shop")
	s.Tutti("undeploy", "db").Exits(1).Says(`"db" is in use by the deployment "shop"`)
	s.Tutti("inventory", "remove", "db/database").Exits(1).Says(`offered by the deployment "db"`)

	s.Tutti("undeploy", "shop").Exits(0)
	if got := tables(); len(got) > 0 {
		t.Errorf("the tables are %q", got)
	}
	s.Tutti("undeploy", "db").Exits(0)
	s.Tutti("inventory", "list").Exits(0).Says("The inventory is empty.")
	s.Tutti("deploy", "shared/app.yaml", "--name", "late", "-i", "table=orders").Exits(1)
	r.Ran("scripts/create", "scripts/add_table", "scripts/drop_table", "scripts/delete")
}

func TestTwentyDeploymentsRaceForFiveSlots(t *testing.T) {
	s := harness.New(t)
	r, tables := sharedDatabase(t, s)
	deploy := func(name string) *harness.Process {
		return s.Start("tutti", "deploy", "shared/app.yaml", "--name", name, "-i", "table="+name)
	}
	racers := map[string]*harness.Process{}
	for i := range 20 {
		name := fmt.Sprint("app", i)
		racers[name] = deploy(name)
	}
	var winners []string
	for name, racer := range racers {
		if result := racer.Wait(); result.Status == 0 {
			winners = append(winners, name)
		} else {
			result.Exits(1).Says("db/database")
		}
	}
	slices.Sort(winners)
	if got := tables(); len(got) != 5 || !slices.Equal(got, winners) {
		t.Fatalf("the tables are %q, and %q succeeded", got, winners)
	}
	r.Ran(append(slices.Repeat([]string{"scripts/add_table"}, 5), "scripts/create")...)
	if got := s.Deployments(); !slices.Equal(got, append(slices.Clone(winners), "db")) {
		t.Errorf("the deployments are %q", got)
	}

	s.Tutti("undeploy", winners[0]).Exits(0)
	deploy("next").Wait().Exits(0)
	deploy("extra").Wait().Exits(1)
}

func TestRegisteredDatabase(t *testing.T) {
	s := harness.New(t)
	harness.Check(t, os.CopyFS(filepath.Join(s.Dir, "shared"), os.DirFS(harness.Path(t, "examples/shared-database"))))
	s.Write("shared/existing.yaml", []byte(`tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  inputs:
    password: {type: string}
  node_templates:
    legacy:
      type: shared.Database
      attributes: {path: {get_input: password}}
`))
	secret := s.Mkdir("open-sesame")
	add := func(path string) harness.Result {
		return s.Tutti("inventory", "add", "shared/existing.yaml", "-i", "password="+path)
	}
	add(secret).Exits(0)
	add(secret).Exits(0)
	add("/elsewhere").Exits(1).Says(`another resource named "legacy"`)

	s.Tutti("deploy", "shared/app.yaml", "--name", "shop", "-i", "table=orders").Exits(0)
	harness.Read(t, filepath.Join(secret, "orders"))
	for _, command := range [][]string{{"inventory", "list"}, {"inventory", "list", "--format", "json"}, {"explain", "shop", "app"}} {
		if output := s.Tutti(command...).Exits(0).Says("legacy").Output(); strings.Contains(output, "open-sesame") {
			t.Errorf("%q shows the secret:\n%s", command, output)
		}
	}
	s.Tutti("inventory", "remove", "legacy").Exits(1).Says(`in use by the deployment "shop"`)
	s.Tutti("undeploy", "shop").Exits(0)
	s.Tutti("inventory", "remove", "legacy").Exits(0)
	s.Tutti("inventory", "remove", "legacy").Exits(1).Says("no resource named")
}
