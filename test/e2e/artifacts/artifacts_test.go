//go:build e2e

// Package artifacts follows artifacts from their source to a host and away again.
package artifacts

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// write makes app/, whose node "app" on a Compute has some further keys. $DIR is the sandbox.
func write(s *harness.Sandbox, top, node string, files map[string]string) {
	expand := strings.NewReplacer("$DIR", s.Dir).Replace
	s.Write("app/service.yaml", []byte(expand(`tosca_definitions_version: tosca_simple_yaml_1_3
`+top+`
topology_template:
  inputs:
    password: { type: string, default: "" }
  node_templates:
    server: { type: Compute }
    app:
      type: SoftwareComponent
      requirements: [host: server]`+node+"\n")))
	for name, text := range files {
		s.Write("app/"+name, []byte(expand(text)))
	}
}

func deploy(name string, flags ...string) []string {
	return append([]string{"deploy", "app", "--name", name, "--compute", "local"}, flags...)
}

func holds(t *testing.T, s *harness.Sandbox, name, want string) {
	t.Helper()
	if got := s.Read(name); got != want {
		t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func lacks(t *testing.T, s *harness.Sandbox, names ...string) {
	t.Helper()
	for _, name := range names {
		if s.Exists(name) {
			t.Errorf("%s exists", name)
		}
	}
}

func TestPlacedBeforeCreateAndRemovedAfterDelete(t *testing.T) {
	s := harness.New(t)
	s.Write("etc/app.conf", []byte("earlier"))
	write(s, "", fmt.Sprintf(`
      artifacts:
        war: { type: File, file: app.war, deploy_path: $DIR/opt/apps/, checksum: %X, checksum_algorithm: SHA-256 }
        conf: { type: File, file: app.conf, deploy_path: $DIR/etc/app.conf }
        site: { type: File, file: site, deploy_path: $DIR/opt/www }
        seed: { type: File, file: seed }
      interfaces:
        Standard:
          operations:
            create:
              implementation: { primary: create.sh, dependencies: [library.sh] }
              inputs:
                url: { concat: ["file://", get_artifact: [SELF, seed]] }
                brief: { get_artifact: [SELF, seed, $DIR/brief, true] }
                anywhere: { get_artifact: [SELF, seed, LOCAL_FILE, true] }
                lasting: { get_artifact: [SELF, seed, $DIR/lasting] }
            delete: delete.sh`, sha256.Sum256([]byte("war "))), map[string]string{
		"app.war": "war ", "app.conf": "conf ", "site/css/a.css": "css ", "seed": "seed ",
		"library.sh": "touch $DIR/library-ran",
		"create.sh": `set -e; test -f library.sh; test "$war" = $DIR/opt/apps/app.war; cd /
cat "$war" "$conf" "$site/css/a.css" "${url#file://}" "$brief" "$anywhere" "$lasting" > $DIR/created`,
		"delete.sh": `cat "$war" > $DIR/deleted`,
	})
	s.Tutti(deploy("one")...).Exits(0)
	holds(t, s, "created", "war conf css seed seed seed seed ")
	holds(t, s, "lasting", "seed ")
	lacks(t, s, "brief", "library-ran")
	s.Tutti("logs", "one").Exits(0).Says("the file that was there is kept as")

	s.Tutti(deploy("two")...).Exits(0)
	s.Write("app/app.conf", []byte("other"))
	s.Tutti(deploy("three")...).Exits(1).Says(`deployment "one" has another artifact at`)
	s.Tutti("undeploy", "three", "--yes").Exits(0)
	s.Tutti("undeploy", "one", "--yes").Exits(0)
	holds(t, s, "etc/app.conf", "conf ")

	s.Tutti("undeploy", "two", "--yes").Exits(0)
	holds(t, s, "deleted", "war ")
	holds(t, s, "etc/app.conf", "earlier")
	lacks(t, s, "opt", "lasting", "etc/app.conf.tutti-original")
}

func TestFailuresGiveTheCauseAndLeaveNoProcess(t *testing.T) {
	const create = "\n      interfaces: { Standard: { operations: { create: { implementation: %s } } } }"
	wrong := "checksum: " + strings.Repeat("0", 32) + ", checksum_algorithm: md5"
	for name, test := range map[string]struct{ node, script, says string }{
		"checksum": {
			"\n      artifacts: { a: { type: File, file: c.sh, deploy_path: $DIR/placed, " + wrong + " } }" + fmt.Sprintf(create, "c.sh"),
			"touch $DIR/ran", "its md5 checksum is",
		},
		"script's checksum": {fmt.Sprintf(create, "{ primary: { type: Bash, file: c.sh, "+wrong+" } }"), "touch $DIR/ran", "its md5 checksum is"},
		"interpreter":       {fmt.Sprintf(create, "c.sh"), "#!/usr/bin/env absent\ntouch $DIR/ran", `interpreter "absent" is not installed`},
		"timeout of what leaves the process group": {
			fmt.Sprintf(create, "{ primary: c.sh, timeout: 1 }"),
			"setsid bash -c 'trap \"\" TERM; sleep 600' & (timeout 600 sleep 600 &); timeout 600 sleep 600; touch $DIR/ran", "timed out after 1s",
		},
		"timeout": {
			fmt.Sprintf(create, "{ primary: c.sh, timeout: 1 }"), "sleep 600 & (sleep 600 &); sleep 600; touch $DIR/ran", "timed out after 1s",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			write(s, "", test.node, map[string]string{"c.sh": test.script})
			s.Tutti(deploy("app")...).Exits(1).Says(test.says)
			harness.Eventually(t, "every process to end", func() bool { return len(s.Residents()) == 0 })
			lacks(t, s, "ran", "placed")
		})
	}
}

func TestRepositoryWithACredentialFromAnInput(t *testing.T) {
	const password = "open-sesame"
	var leaked atomic.Bool
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Referer() != "" {
			leaked.Store(true)
		}
		fmt.Fprint(w, map[string]string{"/app.war": "war", "/create.sh": `cat "$war" > "$out"`}[r.URL.Path])
	}))
	defer mirror.Close()
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); user != "ci" || given != password || r.URL.Path != "/releases/app.war" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, mirror.URL+"/app.war", http.StatusFound)
	}))
	defer store.Close()

	s := harness.New(t)
	write(s, `repositories:
  store: { url: "`+store.URL+`/releases", credential: { user: ci, token: { get_input: password } } }`, `
      artifacts: { war: { type: File, file: app.war, repository: store } }
      interfaces: { Standard: { operations: { create: { implementation: "`+mirror.URL+`/create.sh?v=1", inputs: { out: $DIR/created } } } } }`, nil)
	refused := s.Tutti(deploy("app", "--input", "password=not-"+password)...).Exits(1).Says("fetch-failed", "401 Unauthorized")
	deployed := s.Tutti(deploy("app", "--input", "password="+password)...).Exits(0)
	holds(t, s, "created", "war")
	if leaked.Load() || strings.Contains(refused.Output()+deployed.Output(), password) {
		t.Error("the credential was shown, or sent to another server")
	}
	if left, _ := filepath.Glob(filepath.Join(s.Temp, "tutti-artifacts-*")); len(left) > 0 {
		t.Errorf("downloads were left behind: %q", left)
	}
}
