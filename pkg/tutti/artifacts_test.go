package tutti_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/tutti"
)

func TestArtifactIsFetchedWithTheLoginInItsURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		fmt.Fprintf(w, "%s %s", user, password)
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "service.yaml")
	template := `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    app: { type: Root, artifacts: { war: "` + strings.Replace(server.URL, "//", "//ann:hunter2@", 1) + `/shop.war" } }
`
	if err := os.WriteFile(file, []byte(template), 0o600); err != nil {
		t.Fatal(err)
	}
	service, err := tutti.Open(t.Context(), file, tutti.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer service.Close()
	if findings, err := service.FetchArtifacts(t.Context(), nil); err != nil || len(findings) > 0 || len(service.Artifacts) != 1 {
		t.Fatal(findings, err, service.Artifacts)
	}
	if content, err := fs.ReadFile(service.Files, service.Artifacts[0]); string(content) != "ann hunter2" {
		t.Errorf("the server saw the login %q (%v)", content, err)
	}
}
