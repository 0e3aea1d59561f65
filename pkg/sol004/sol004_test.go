package sol004_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/sol004"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/source/sourcetest"
)

const (
	metaPath = "TOSCA-Metadata/TOSCA.meta"
	meta     = "TOSCA-Meta-File-Version: 1.0\nCSAR-Version: 1.1\nCreated-by: test\nEntry-Definitions: main.yaml\n"
	template = "tosca_definitions_version: tosca_simple_yaml_1_2\nmetadata: {template_name: a, template_version: '1.0'}\n"
	heading  = "metadata:\nvnf_product_name: a\nvnf_provider_id: b\n\n"
)

type files map[string]string

// with returns a copy in which a file has other content, or with none is gone.
func (f files) with(name, content string) files {
	changed := maps.Clone(f)
	if changed[name] = content; content == "" {
		delete(changed, name)
	}
	return changed
}

func (f files) digests() string {
	text := heading
	for _, name := range slices.Sorted(maps.Keys(f)) {
		text += fmt.Sprintf("Source: %s\nAlgorithm: SHA-256\nHash: %x\n\n", name, sha256.Sum256([]byte(f[name])))
	}
	return text
}

func (f files) zip(t *testing.T) string {
	t.Helper()
	return sourcetest.Zip(t, f)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "a.csar")
	check(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

// vendor is a root, and a signer under it.
type vendor struct {
	folder, certificate string
	roots               *x509.CertPool
}

func newVendor(t *testing.T, key string) vendor {
	t.Helper()
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("openssl is not installed")
	}
	v := vendor{folder: t.TempDir()}
	v.openssl(t, "", "req -x509 -nodes -subj /CN=root -keyout root.key -out root.pem -newkey "+key)
	v.openssl(t, "", "req -x509 -nodes -subj /CN=signer -keyout signer.key -out signer.pem -CA root.pem -CAkey root.key -newkey "+key)
	v.certificate = v.openssl(t, "", "x509 -in signer.pem")
	var err error
	v.roots, err = sol004.ReadRoots(filepath.Join(v.folder, "root.pem"))
	check(t, err)
	return v
}

func (v vendor) openssl(t *testing.T, input, arguments string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "openssl", strings.Fields(arguments)...)
	command.Dir, command.Stdin = v.folder, strings.NewReader(input)
	output, err := command.Output()
	check(t, err)
	return string(output)
}

func (v vendor) sign(t *testing.T, content, options string) string {
	t.Helper()
	return v.openssl(t, content, "cms -sign -signer signer.pem -inkey signer.key -outform PEM "+options)
}

// outcome gives the package's findings, except for those on spelling, and who signed it.
func outcome(t *testing.T, name string, roots *x509.CertPool) string {
	t.Helper()
	opened, seal, err := sol004.Open(name, roots)
	if invalid, ok := errors.AsType[*source.InvalidError](err); ok {
		opened = &source.Source{Warnings: invalid.Diagnostics}
	} else {
		check(t, err)
	}
	var lines []string
	for _, d := range opened.Warnings {
		if at := d.GetRange(); diag.Code(d.GetCode()) != diag.Nonstandard {
			lines = append(lines, fmt.Sprintf("%s:%d:%d %s: %s", at.GetFile(), at.GetLine(), at.GetColumn(), d.GetCode(), d.GetMessage()))
		}
	}
	if seal.Signer != nil {
		lines = append(lines, "signed by "+seal.Signer.Subject.CommonName)
	}
	for name, set := range seal.ArtifactSets {
		lines = append(lines, name+" is in "+set)
	}
	check(t, errors.Join(opened.Close(), seal.Release()))
	return strings.Join(lines, "\n")
}

func plain() files {
	return files{metaPath: meta + "ETSI-Entry-Manifest: a.mf\n", "main.yaml": template, "run.sh": "true\n"}
}

func TestDigests(t *testing.T) {
	listed := plain().with("a.mf", plain().digests())
	bare := files{"main.yaml": template, "run.sh": "true\n"}
	inMeta := bare.with(metaPath, meta+fmt.Sprintf("\nName: run.sh\nAlgorithm: SHA-256\nHash: %X", sha256.Sum256([]byte("true\n"))))
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"sound":         {listed, ""},
		"CRLF and BOM":  {listed.with("a.mf", "\ufeff"+strings.ReplaceAll(listed["a.mf"], "\n", "\r\n")), ""},
		"in TOSCA.meta": {inMeta, ""},
		"sets":          {listed.with("a.mf", listed["a.mf"]+"non_mano_artifact_sets:\n  tools:\n    Source: run.sh\n"), "run.sh is in tools"},
		"changed":       {listed.with("run.sh", "false"), `a.mf:15:1 digest-mismatch: "run.sh" does not match its digest`},
		"changed, meta": {inMeta.with("run.sh", "false"), metaPath + `:8:7 digest-mismatch: "run.sh" does not match its digest`},
		"changed, bare": {bare.with("main.mf", bare.digests()).with("run.sh", "false"), `main.mf:11:1 digest-mismatch: "run.sh" does not match its digest`},
		"missing":       {listed.with("run.sh", ""), `a.mf:13:1 digest-mismatch: "run.sh" has a digest, and the package has no such file`},
		"no manifest":   {plain(), metaPath + `:5:22 invalid-manifest: the manifest cannot be read: the package has no file "a.mf"`},
		"syntax":        {plain().with("a.mf", "words"), `a.mf:1:1 invalid-manifest: a line of the manifest must be "Name: value"`},
		"weak": {
			plain().with("a.mf", "Source: run.sh\nAlgorithm: MD5\nHash: 00"),
			`a.mf:1:1 invalid-manifest: "run.sh" needs a Hash, and an Algorithm of SHA-224, SHA-256, SHA-384 or SHA-512`,
		},
		"URL": {
			plain().with("a.mf", "Source: https://example.com/a\nAlgorithm: SHA-256\nHash: 00"),
			"a.mf:1:1 unchecked-digest: this file is outside the package, so it is not checked here",
		},
	} {
		if got := outcome(t, save(t, test.files.zip(t)), nil); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestSignatures(t *testing.T) {
	const good, mismatch = "signed by signer", "is refused: it does not match the content"
	v, stranger := newVendor(t, "rsa:2048"), newVendor(t, "ec -pkeyopt ec_paramgen_curve:P-256")
	signed := func(f files, text, options string) files { return f.with("a.mf", text+v.sign(t, text, options)) }
	text := plain().digests()
	sound := signed(plain(), text, "-binary")
	certified := plain().with(metaPath, plain()[metaPath]+"ETSI-Entry-Certificate: a.cert\n")
	unlisted := plain().with("run.sh", "").digests() + "Source: run.sh\nSignature: run.cms\nCertificate: run.cert\n\n"
	perFile := signed(plain(), unlisted, "-binary").with("run.cert", v.certificate).with("run.cms", v.sign(t, "true\n", "-binary -nocerts -outform DER"))
	inner := plain().with("a.mf", text).zip(t)
	outer := files{"a.csar": inner, "a.cms": v.sign(t, inner, "-binary -nocerts"), "a.cert": v.certificate}
	for name, test := range map[string]struct {
		files files
		roots *x509.CertPool
		want  string
	}{
		"manifest":          {sound, v.roots, good},
		"as text":           {signed(plain(), text, ""), v.roots, good},
		"line added":        {plain().with("a.mf", text+"\n"+v.sign(t, text, "-binary")), v.roots, good},
		"certificate apart": {signed(certified, certified.digests(), "-binary -nocerts").with("a.cert", v.certificate), v.roots, good},
		"elliptic":          {plain().with("a.mf", text+stranger.sign(t, text, "-binary")), stranger.roots, good},
		"per file":          {perFile, v.roots, good},
		"outer":             {outer, v.roots, good},
		"outer, no attrs":   {outer.with("a.cms", v.sign(t, inner, "-binary -noattr")), v.roots, good},

		"unsigned":         {plain().with("a.mf", text), v.roots, ".:0:0 unsigned: the package is not signed"},
		"file added":       {sound.with("more.sh", "true"), v.roots, "more.sh:0:0 unsigned: the signed manifest has no digest of this file"},
		"file changed":     {sound.with("run.sh", "false"), v.roots, "digest-mismatch"},
		"manifest changed": {sound.with("a.mf", strings.Replace(sound["a.mf"], "name: a", "name: z", 1)), v.roots, "a.mf:17:1 bad-signature: the signature of the manifest " + mismatch},
		"other content":    {plain().with("a.mf", text+v.sign(t, "other", "-binary -nodetach")), v.roots, mismatch},
		"text after":       {sound.with("a.mf", sound["a.mf"]+"Source: x\n"), v.roots, "there is text after it"},
		"no roots":         {sound, nil, "there are no trust roots"},
		"other root":       {sound, stranger.roots, "unknown authority"},
		"SHA-1":            {signed(plain(), text, "-binary -md sha1"), v.roots, "its digest is not SHA-256"},
		"per file changed": {perFile.with("run.sh", "false"), v.roots, "run.sh " + mismatch},
		"outer changed":    {outer.with("a.csar", sound.zip(t)), v.roots, "a.csar " + mismatch},
		"outer of nothing": {outer.with("a.cms", v.sign(t, "", "-binary -noattr")), v.roots, "bad-signature"},
		"outer, no roots":  {outer, nil, "there are no trust roots"},
		"outer, stranger":  {outer, stranger.roots, "unknown authority"},
	} {
		got := outcome(t, save(t, test.files.zip(t)), test.roots)
		if !strings.Contains(got, test.want) || strings.Contains(got, good) != (test.want == good) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWrittenDigestsCoverEveryFile(t *testing.T) {
	stale := heading + "Source: run.sh\nAlgorithm: SHA-256\nHash: 00\n\nnon_mano_artifact_sets:\n  tools:\n    Source: run.sh\n"
	opened, err := source.Open(save(t, plain().with("a.mf", stale).zip(t)))
	check(t, err)
	defer opened.Close()
	pkg, err := opened.Package(source.Contents{}, &diag.List{})
	check(t, err)
	check(t, sol004.WriteDigests(opened, pkg, &diag.List{}))
	var packed bytes.Buffer
	check(t, opened.WriteCSAR(&packed, "a.csar", pkg))
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	check(t, err)
	written := files{}
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		check(t, err)
		written[file.Name] = string(content)
	}
	v := newVendor(t, "ec -pkeyopt ec_paramgen_curve:P-256")
	written["a.mf"] += v.sign(t, written["a.mf"], "-binary")
	if got := outcome(t, save(t, written.zip(t)), v.roots); got != "signed by signer\nrun.sh is in tools" || !strings.HasPrefix(written["a.mf"], heading) {
		t.Errorf("got %q, of the manifest\n%s", got, written["a.mf"])
	}
}
