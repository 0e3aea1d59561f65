//go:build e2e

package store_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/retention"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/test/harness"
)

var newFixture = flag.String("fixture", "", "write a fixture with this name beside the others")

const (
	fixtures = "testdata/fixtures"
	password = "open-sesame-1234"
)

func TestWriteFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("this writes a fixture, given -fixture NAME")
	}
	s := harness.New(t)
	s.Unpack("testdata/fixture.txtar", ".")
	out := s.Mkdir("fixture")
	server := s.Serve().Use()
	server.StartAgent(server.JoinToken("--pool", "orchestrator"), "--name", "old-worker").AwaitConnection()
	server.Agent("--host", "old-host", "--label", "rack=seven")
	s.Tutti("deploy", "db.yaml", "--name", "db", "-i", "password="+password).Exits(0)
	s.Tutti("deploy", "app.yaml", "--name", "app").Exits(0)
	s.Tutti("deploy", "part.yaml", "--name", "broken", "-i", "label=broken").Exits(1)
	s.Tutti("deploy", "part.yaml", "--name", "changed", "-i", "label=first").Exits(0)
	s.Tutti("update", "changed", "-i", "label=second", "--allow-replace").Exits(0)
	s.Tutti("deploy", "part.yaml", "--name", "gone", "-i", "label=gone").Exits(0)
	s.Tutti("undeploy", "gone").Exits(0)
	s.Tutti("catalog", "add", "cache.yaml", "--name", "cache").Exits(0)
	s.Write("fixture/viewer.token", []byte(s.Tutti("token", "create", "reader", "--role", "viewer").Exits(0).Stdout))
	s.Write("fixture/admin.token", []byte(server.Token+"\n"))
	s.Write("fixture/store.key", []byte(harness.Read(t, filepath.Join(server.DataDir, "store.key"))))
	s.Tutti("backup", "fixture/backup").Exits(0)
	server.Signal(syscall.SIGTERM)
	server.Wait().Exits(0)

	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	harness.Check(t, archive.AddFS(os.DirFS(filepath.Join(server.DataDir, "store"))))
	harness.Check(t, archive.Close())
	s.Write("fixture/store.zip", zipped.Bytes())
	// This refuses to replace a fixture.
	harness.Check(t, os.CopyFS(filepath.Join(fixtures, *newFixture), os.DirFS(out)))
}

func TestFixturesOpen(t *testing.T) {
	entries, err := os.ReadDir(fixtures)
	if harness.Check(t, err); len(entries) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, entry := range entries {
		fixture := harness.Path(t, filepath.Join("test/e2e/store", fixtures, entry.Name()))
		key := filepath.Join(fixture, "store.key")
		t.Run(entry.Name()+"/store", func(t *testing.T) {
			s := harness.New(t)
			archive, err := zip.OpenReader(filepath.Join(fixture, "store.zip"))
			harness.Check(t, err)
			defer archive.Close()
			harness.Check(t, os.CopyFS(s.Mkdir("data/store"), archive))
			s.Write("data/store.key", []byte(harness.Read(t, key)))
			useFixture(t, s, fixture)
		})
		t.Run(entry.Name()+"/backup", func(t *testing.T) {
			s := harness.New(t)
			s.Tutti("restore", filepath.Join(fixture, "backup"), "--key-file", key, "--data", "data").Exits(0)
			useFixture(t, s, fixture)
		})
		// These expire from the store as it was written, but a restore starts their time anew.
		t.Run(entry.Name()+"/output and the record", func(t *testing.T) {
			s := harness.New(t)
			s.Tutti("restore", filepath.Join(fixture, "backup"), "--key-file", key, "--data", "data").Exits(0)
			serveFixture(t, s, fixture)
			s.Tutti("logs", "broken").Exits(0).Says("create broken")
			s.Tutti("audit", "--since", "1000000h").Exits(0).Says("CreateToken")
		})
		t.Run(entry.Name()+"/after retention", func(t *testing.T) {
			s := harness.New(t)
			s.Tutti("restore", filepath.Join(fixture, "backup"), "--key-file", key, "--data", "data").Exits(0)
			age(t, filepath.Join(s.Dir, "data"))
			useFixture(t, s, fixture)
		})
	}
}

// age has retention do to a server's folder what it would in a year.
func age(t *testing.T, data string) {
	t.Helper()
	server, err := store.StartEmbedded(filepath.Join(data, "store"))
	harness.Check(t, err)
	defer server.Close()
	s, err := store.Open(t.Context(), server.Conn(), filepath.Join(data, "store.key"))
	harness.Check(t, err)
	for _, months := range []int{6, 12} {
		harness.Check(t, retention.New(s, retention.Policy{}).Collect(t.Context(), time.Now().AddDate(0, months, 0)))
	}
	names, err := s.Deployments(t.Context())
	if harness.Check(t, err); len(names) != 4 {
		t.Errorf("the logs that remain are those of %v", names)
	}
}

func serveFixture(t *testing.T, s *harness.Sandbox, fixture string) *harness.Server {
	t.Helper()
	server := s.Serve("--data", "data")
	server.Token = strings.TrimSpace(harness.Read(t, filepath.Join(fixture, "admin.token")))
	return server.Use()
}

// useFixture serves the sandbox's folder "data", reads it, and undeploys everything.
func useFixture(t *testing.T, s *harness.Sandbox, fixture string) {
	t.Helper()
	server := serveFixture(t, s, fixture)
	viewer := strings.TrimSpace(harness.Read(t, filepath.Join(fixture, "viewer.token")))

	if names := s.Deployments(); !slices.Equal(names, []string{"app", "broken", "changed", "db"}) {
		t.Errorf("the deployments are %q", names)
	}
	for name, want := range map[string]string{"db": "succeeded", "app": "succeeded", "broken": "failed"} {
		if got := s.Status(name).Summary.State; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if got := s.Outputs("db", "--show-sensitive")["password"]; got != password {
		t.Errorf("the password is %v", got)
	}
	if shown := server.StartAs(viewer, "outputs", "db").Wait().Exits(0); strings.Contains(shown.Output(), password) {
		t.Error("a viewer sees the password")
	}
	s.Tutti("history", "changed").Exits(0).Says("update label")
	s.Tutti("agent", "list").Exits(0).Says("old-host", "old-worker")
	s.Tutti("inventory", "list").Exits(0).Says("old-host", "db/database", "tables 1 of 5")
	s.Tutti("undeploy", "db").Exits(1).Says(`in use by the deployment "app"`)

	server.Agent("--pool", "orchestrator")
	s.Unpack("testdata/fixture.txtar", "templates")
	s.Tutti("deploy", "templates/cached.yaml", "--name", "gone").Exits(0)
	s.Tutti("rollback", "changed", "--allow-replace").Exits(0)
	for _, name := range []string{"changed", "gone", "app", "broken", "db"} {
		s.Tutti("undeploy", name).Exits(0)
	}
	want := "create cache\ndelete second\ncreate first\ndelete first\ndelete cache\ndelete app\ndelete broken\ndelete db with " + password + "\n"
	if got := harness.Read(t, filepath.Join(s.Dir, "ran")); got != want {
		t.Errorf("the scripts recorded:\n%swant:\n%s", got, want)
	}
}
