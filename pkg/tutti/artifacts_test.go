package tutti_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/tutti"
)

func TestSecretsInURLsAreSentAndNotShown(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		fmt.Fprintf(w, "%s %s:%s", r.URL, user, password)
	}))
	defer server.Close()
	write := func(template string) (folder string) {
		folder = t.TempDir()
		template = strings.ReplaceAll(template, "HOST", server.Listener.Addr().String())
		if err := os.WriteFile(filepath.Join(folder, "service.yaml"), []byte("tosca_definitions_version: tosca_simple_yaml_1_3"+template), 0o600); err != nil {
			t.Fatal(err)
		}
		return folder
	}
	catalog := write(`
topology_template:
  substitution_mappings: { node_type: tosca.nodes.Root }
  node_templates:
    inner: { type: Root, artifacts: { war: "http://bob:hunter6@HOST/inner.war" } }
`)
	service, err := tutti.Open(t.Context(), write(`
repositories:
  signed: { url: "http://HOST/releases?sig=hunter1" }
topology_template:
  node_templates:
    outer: { type: Root, directives: [substitute] }
    app:
      type: Root
      artifacts:
        a: "http://ann:hunter2@HOST/a.war"
        b: "http://HOST/b.war?sig=hunter3"
        c: "http://HOST/b.war?sig=hunter4"
        d: { type: File, repository: signed, file: d.war }
        e: { type: File, repository: signed, file: "e.war?sig=hunter5" }
`), tutti.Options{Catalog: []string{catalog}})
	if err != nil {
		t.Fatal(err)
	}
	defer service.Close()
	if findings, err := service.FetchArtifacts(t.Context(), nil); err != nil || len(findings) > 0 || service.Template == nil {
		t.Fatal(findings, err, service.Diagnostics)
	}

	var asked []string
	for _, name := range service.Artifacts {
		content, err := fs.ReadFile(service.Files, name)
		if err != nil {
			t.Fatal(err)
		}
		asked = append(asked, string(content))
	}
	slices.Sort(asked)
	want := []string{
		"/a.war ann:hunter2", "/b.war?sig=hunter3 :", "/b.war?sig=hunter4 :", "/inner.war bob:hunter6",
		"/releases/d.war?sig=hunter1 :", "/releases/e.war?sig=hunter5 :",
	}
	if diff := cmp.Diff(want, asked); diff != "" {
		t.Errorf("what the server was asked (-want +got):\n%s", diff)
	}
	if shown := export.Redacted(service.Template).String(); strings.Contains(shown, "hunter") {
		t.Errorf("the template shows %s", shown)
	}
}
