//go:build e2e

package nfv_test

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// TestSignedPackage follows the guide: it packs the example, signs it with OpenSSL, and
// hands it to the command line and, by Tacker's client, to a server that requires signatures.
func TestSignedPackage(t *testing.T) {
	t.Parallel()
	for _, path := range []string{openstack, "/usr/bin/openssl"} {
		if _, err := os.Stat(path); err != nil {
			harness.Missing(t, path)
		}
	}
	s := &site{Sandbox: harness.New(t), t: t}
	types := harness.Shared(t, etsiTypes)
	s.Tutti("package", harness.Path(t, "examples/vnf"), "--profile-path", types, "-o", "vnf.csar").Exits(0)
	for _, line := range []string{
		"openssl req -x509 -nodes -subj /CN=vendor -newkey rsa:2048 -keyout signer.key -out root.pem",
		"openssl cms -sign -binary -in vnf.csar -signer root.pem -inkey signer.key -outform PEM -out vnf.cms",
		"/usr/bin/python3 -m zipfile -c vnf.zip vnf.csar vnf.cms",
	} {
		words := strings.Fields(line)
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Dir = s.Dir
		harness.Check(t, command.Run())
	}
	s.Tutti("validate", "vnf.csar").Exits(0)
	s.Tutti("validate", "vnf.zip", "--trust", "root.pem").Exits(0)
	s.Tutti("validate", "vnf.zip").Exits(1)
	s.Tutti("validate", "vnf.csar", "--trust", "root.pem").Exits(1)

	read := func(name string) []byte { return []byte(harness.Read(t, filepath.Join(s.Dir, name))) }
	s.servers = []*harness.Server{s.Serve("--nfv-trust", filepath.Join(s.Dir, "root.pem"))}
	c := s.client(2)
	k := &tacker{site: s, client: c}
	id := text(c.do(http.MethodPost, "/vnfpkgm/v1/vnf_packages", object{}).is(http.StatusCreated).object(), "id")
	self := "/vnfpkgm/v1/vnf_packages/" + id
	c.get(self)
	if refused := c.do(http.MethodPut, self+"/package_content", read("vnf.csar")).is(http.StatusUnprocessableEntity); !bytes.Contains(refused.body, []byte("not signed")) {
		t.Errorf("the unsigned package was refused with %s", refused.body)
	}
	k.run("vnf", "package", "upload", "--path", "vnf.zip", id)
	if info := c.get(self); text(info, "packageSecurityOption") != "OPTION_2" || text(info, "signingCertificate") != string(read("root.pem")) {
		t.Errorf("the package is %v", info)
	}
	for _, arguments := range [][]string{{"show", id}, {"list", "--filter", "(eq,vnfdId," + greeterID + ")", "--all_fields"}} {
		if out := k.run(append([]string{"vnf", "package"}, arguments...)...); !bytes.Contains(out, []byte("Scripts/hook.sh")) {
			t.Errorf("%s printed %s", arguments[0], out)
		}
	}
	k.run("vnf", "package", "download", "--file", "again.zip", id)
	if !bytes.Equal(read("again.zip"), read("vnf.zip")) {
		t.Error("the download is not what was uploaded")
	}
	k.run("vnf", "package", "download", "--vnfd", "--file", "vnfd.zip", id)
	if !bytes.Contains(read("vnfd.zip"), []byte("Definitions/small.yaml")) {
		t.Error("the VNFD lacks a flavour")
	}
	k.run("vnf", "package", "update", "--operational-state", "DISABLED", id)
	k.run("vnf", "package", "delete", id)
	c.do(http.MethodGet, self, nil).is(http.StatusNotFound)
}
