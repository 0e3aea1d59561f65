//go:build e2e

// Package limits shows that tutti refuses input past a limit quickly, and in little memory.
package limits

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

const (
	cpuLimit  = 2 * time.Second
	memoryCap = 512 << 20
	header    = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
)

// capped runs tutti with a limit on its writable memory. A limit on address space
// would not do, as Go reserves far more than it uses. The time is the processor's,
// which does not grow with the machine's load.
func capped(t *testing.T, s *harness.Sandbox, arguments ...string) (output string, status int, cpu time.Duration) {
	t.Helper()
	script := fmt.Sprintf(`ulimit -d %d -t 60 && exec "$@"`, memoryCap>>10)
	command := exec.Command("bash", append([]string{"-c", script, "bash", harness.Binary(t, "tutti")}, arguments...)...)
	command.Dir, command.Env = s.Dir, []string{"HOME=" + s.Dir, "TMPDIR=" + s.Temp, "GOMAXPROCS=2"}
	out, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), command.ProcessState.ExitCode(), command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

func TestTheCapHolds(t *testing.T) {
	s := harness.New(t)
	s.Write("a.yaml", []byte("["+strings.Repeat("1,", 4_000_000)+"]"))
	if output, status, _ := capped(t, s, "validate", "a.yaml"); status != 2 || !strings.Contains(output, "memory") {
		t.Errorf("four million values fitted under the cap: status %d, %.300s", status, output)
	}
}

// chain repeats a format, in which the first argument counts up and the second is one ahead.
func chain(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func zipOf(t *testing.T, count int, size uint64, prefix string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := range count {
		_, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(prefix, i), UncompressedSize64: size})
		harness.Check(t, err)
	}
	harness.Check(t, archive.Close())
	return data.String()
}

// tarballOf starts a tarball whose one file has the given size.
func tarballOf(t *testing.T, size int64) string {
	t.Helper()
	var data bytes.Buffer
	stream := gzip.NewWriter(&data)
	harness.Check(t, tar.NewWriter(stream).WriteHeader(&tar.Header{Name: "zeros", Size: size}))
	harness.Check(t, stream.Close())
	return data.String()
}

type files = map[string]string

func TestRefusals(t *testing.T) {
	large := header + strings.Repeat("#", 64<<20)
	deep, wide := files{}, files{"a": header + "imports:\n" + chain(2001, "- f%[2]d.yaml\n")}
	for i := range 2002 {
		wide[fmt.Sprintf("f%d.yaml", i)] = header
	}
	for i := range 102 {
		deep[fmt.Sprintf("f%d.yaml", i)] = header + fmt.Sprintf("imports: [f%d.yaml]", i+1)
	}
	processors := files{}
	for i := range 40 {
		processors[fmt.Sprintf("p%d.yaml", i)] = header + "topology_template:\n  node_templates:\n    n:\n      type: Root\n" +
			fmt.Sprintf("      artifacts: {a: {type: File, file: a, processor: {node: n, template: p%d.yaml}}}\n", i+1)
	}
	const validate = "validate a"
	for name, test := range map[string]struct {
		files         files
		command, says string
	}{
		"file size":        {files{"a": large}, validate, "larger than 64 MiB"},
		"inputs file size": {files{"a": header}, "compile a --inputs /dev/zero", "larger than 64 MiB"},
		"values":           {files{"a": "[" + strings.Repeat("1,", 5_000_001) + "]"}, validate, "more than 5000000 values"},
		"aliases":          {files{"a": "a0: &a0 x\n" + chain(40, "a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n")}, validate, "aliases expand"},
		"nesting":          {files{"a": strings.Repeat("[", 202) + strings.Repeat("]", 202)}, validate, "nest more than 200"},
		"endless nesting":  {files{"a": strings.Repeat("[", 1_000_000)}, validate, "nest more than 200"},
		"import depth":     {deep, "validate f0.yaml", "100 deep"},
		"import count":     {wide, validate, "2000 files"},
		"ancestors": {
			files{"a": header + "node_types:\n  T0: {}\n" + chain(5000, "  T%[2]d: {derived_from: T%[1]d}\n")}, validate, "100",
		},
		"group depth": {files{"a": header + "topology_template:\n  groups:\n    g0: {type: tosca.groups.Root}\n" +
			chain(5000, "    g%[2]d: {type: tosca.groups.Root, members: [g%[1]d]}\n")}, validate, "32"},
		"value size": {files{
			"a": header + "node_types:\n  T: {properties: {p: {type: string}}}\n" +
				"topology_template:\n  node_templates:\n    n0: {type: T, properties: {p: text}}\n" +
				chain(40, "    n%[2]d: {type: T, properties: {p: {concat: [get_property: [n%[1]d, p], get_property: [n%[1]d, p]]}}}\n"),
		}, "compile a", "4 MiB"},
		"processor templates": {processors, "validate p0.yaml", "32 templates"},
		"TOSCA.meta size":     {files{"a/TOSCA.meta": large[:16<<20+1]}, validate, "larger than 16 MiB"},
		"files at the top": {
			files{"b/1.yaml": large, "b/2.yaml": large, "b/3.yaml": large, "b/4.yaml": large}, "validate b", "more than 256 MiB",
		},
		"unpacked size": {files{"a": zipOf(t, 65, 1<<30, "")}, validate, "more than 64 GiB"},
		"tarball ratio": {files{"a": tarballOf(t, 1<<30)}, validate, "100 times its size"},
		"file count":    {files{"a": zipOf(t, 100_001, 0, "")}, validate, "more than 100000 files"},
		"path length":   {files{"a": zipOf(t, 1, 0, strings.Repeat("a/", 2048))}, validate, "longer than 4096 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			refuses(t, test.files, test.command, "limit-exceeded", test.says)
		})
	}
}

func TestQueryThatMultiplies(t *testing.T) {
	const there, back = "RELATIONSHIP, dependency, ALL, TARGET, ", "CAPABILITY, feature, RELATIONSHIP, ALL, SOURCE, "
	template := header + "topology_template:\n  node_templates:\n    hub: {type: Root}\n" +
		chain(40, "    n%[2]d: {type: Root, requirements: [dependency: hub]}\n") +
		"  outputs:\n    all: {value: {get_attribute: [n1, " + strings.Repeat(there+back, 6) + "tosca_name]}}\n"
	refuses(t, files{"a": template}, "compile a", "invalid-path", "more than 250000")
}

func TestManyMistakesTakeLinearTime(t *testing.T) {
	refuses(t, files{"a": header + chain(20_000, "k%[2]d: 1\n")}, "validate a", "unknown-key", `"k1"`)
	refuses(t, files{"a": header + "node_types:\n" + chain(5000, "  T%[2]d: {}\n") +
		"topology_template:\n  node_templates:\n" + chain(20_000, "    n%[2]d: {type: Nothing%[2]d}\n")}, "validate a", "unknown-type", `"Nothing1"`)
}

func TestImportsByURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/endless":
			for chunk := make([]byte, 1<<20); r.Context().Err() == nil; {
				_, _ = w.Write(chunk)
			}
		}
	}))
	defer server.Close()
	for path, says := range map[string]string{"/loop": "more than 5 times", "/endless": "larger than 16 MiB"} {
		refuses(t, files{"a": header + "imports: [" + strconv.Quote(server.URL+path) + "]"}, "validate a", "fetch-failed", says)
	}
}

func refuses(t *testing.T, given files, command, code, says string) {
	t.Helper()
	s := harness.New(t)
	for name, text := range given {
		s.Write(name, []byte(text))
	}
	output, status, cpu := capped(t, s, strings.Fields(command)...)
	if status != 1 || !strings.Contains(output, code) || !strings.Contains(output, says) {
		t.Errorf("want a refusal that says %q, got status %d: %.600s", says, status, output)
	}
	if t.Log(cpu); cpu > cpuLimit {
		t.Errorf("the refusal took %s of processor time", cpu)
	}
}
