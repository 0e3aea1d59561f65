package source_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/source/sourcetest"
)

const (
	types    = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
	topology = types + "topology_template: {}\n"
	meta     = "TOSCA-Metadata/TOSCA.meta"
)

type files map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func archive(t *testing.T, content files) string {
	t.Helper()
	return filepath.Join(folder(t, files{"app.csar": sourcetest.Zip(t, content)}), "app.csar")
}

func open(t *testing.T, path string) *source.Source {
	t.Helper()
	opened, err := source.Open(path)
	check(t, err)
	t.Cleanup(func() { opened.Close() })
	return opened
}

// describe lists a package's paths, each with its traits.
func describe(t *testing.T, s *source.Source, contents source.Contents, diagnostics *diag.List) (described []string) {
	t.Helper()
	pkg, err := s.Package(contents, diagnostics)
	check(t, err)
	check(t, source.Check(pkg))
	for _, file := range pkg.GetFiles() {
		text := file.GetPath()
		if file.GetDefinition() {
			text += " definition"
		}
		if file.GetExecutable() {
			text += " executable"
		}
		if file.Content == nil {
			text += " by digest"
		}
		described = append(described, text)
	}
	return described
}

func TestEntry(t *testing.T) {
	for name, test := range map[string]struct {
		content        files
		entry, refusal string
	}{
		"metadata":           {files{meta: "Entry-Definitions: defs/a.yaml\n", "defs/a.yaml": types, "b.yaml": topology}, "defs/a.yaml", ""},
		"metadata as saved":  {files{meta: "\ufeffentry-definitions:  ./a.yaml \r\n", "a.yaml": types, "b.yaml": topology}, "a.yaml", ""},
		"metadata at top":    {files{"TOSCA.meta": "Entry-Definitions: a.yaml", "a.yaml": types, "b.yaml": topology}, "a.yaml", ""},
		"only YAML file":     {files{"a.yaml": "not: tosca", "x.sh": ""}, "a.yaml", ""},
		"only TOSCA file":    {files{"inputs.yaml": "port: 1", "b.yml": types}, "b.yml", ""},
		"only topology":      {files{"a.yaml": types, "b.yaml": topology}, "b.yaml", ""},
		"two topologies":     {files{"a.yaml": topology, "b.yaml": topology, "c.yaml": types}, "", "could be any of a.yaml, b.yaml"},
		"none":               {files{"README": "", "defs/a.yaml": topology}, "", "no TOSCA file at the top"},
		"no entry line":      {files{meta: "CSAR-Version: 1.1\n", "a.yaml": topology}, "", "is no Entry-Definitions"},
		"missing entry":      {files{meta: "Entry-Definitions: b.yaml\n", "a.yaml": topology}, "", `names "b.yaml"`},
		"entry lies outside": {files{meta: "Entry-Definitions: ../a.yaml\n", "a.yaml": topology}, "", `"../a.yaml" is outside`},
	} {
		for form, save := range map[string]func(*testing.T, files) string{"folder": folder, "zip": archive} {
			t.Run(name+"/"+form, func(t *testing.T) {
				path := save(t, test.content)
				if test.refusal == "" {
					if got := open(t, path).Entry; got != test.entry {
						t.Errorf("entry is %q, want %q", got, test.entry)
					}
				} else if _, err := source.Open(path); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), test.refusal) {
					t.Errorf("got %v, want a refusal with %q", err, test.refusal)
				}
			})
		}
	}
}

func TestArchiveZippedWithItsFolder(t *testing.T) {
	s := open(t, archive(t, files{"app/a.yaml": topology, "app/x.sh": "", "__MACOSX/app/._a.yaml": ""}))
	if diff := cmp.Diff([]string{"a.yaml definition", "x.sh"}, describe(t, s, source.Contents{}, &diag.List{})); diff != "" {
		t.Error(diff)
	}
}

func TestArchiveRefusals(t *testing.T) {
	for name, want := range map[string]string{"../x": "leads outside", "/x": "leads outside", `..\x`: "leads outside", "./a.yaml": "twice"} {
		if _, err := source.Open(archive(t, files{"a.yaml": topology, name: ""})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	cut := filepath.Join(folder(t, files{"cut.zip": "PK\x03\x04 and no more"}), "cut.zip")
	if _, err := source.Open(cut); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v for a truncated archive", err)
	}
}

func TestFolderBringsAllThatCanTravel(t *testing.T) {
	dir := folder(t, files{
		"app/" + meta: "Entry-Definitions: a.yaml", "app/a.yaml": topology + strings.Repeat("#", 1<<20), "app/bin/x.sh": "", "app/image": strings.Repeat("x", 1<<20),
		"app/.git/HEAD": "", "app/inputs.yaml": "password: x", "app/home/store.key": "", "outside": "",
	})
	app := filepath.Join(dir, "app")
	check(t, os.Chmod(filepath.Join(app, "bin/x.sh"), 0o755))
	check(t, os.Symlink("bin", filepath.Join(app, "alias")))
	check(t, os.Symlink("../outside", filepath.Join(app, "escape")))
	check(t, os.Symlink(".", filepath.Join(app, "loop")))
	check(t, syscall.Mkfifo(filepath.Join(app, "pipe"), 0o600))

	var diagnostics diag.List
	got := describe(t, open(t, app), source.Contents{
		Definitions: []string{"a.yaml"},
		Private:     []string{filepath.Join(app, "inputs.yaml"), filepath.Join(app, "home")},
	}, &diagnostics)
	for _, d := range diagnostics.All() {
		got = append(got, d.GetCode()+" "+d.GetRange().GetFile())
	}
	want := []string{
		meta + " definition", "a.yaml definition", "alias/x.sh executable", "bin/x.sh executable", "image by digest",
		"file-left-out escape", "file-left-out loop", "file-left-out pipe",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLooseFileBringsOnlyWhatItNeeds(t *testing.T) {
	dir := folder(t, files{"app/a.yaml": topology, "app/notes": "", "app-types/t.yaml": types, "site/index": "", "site/css/main": ""})
	s := open(t, filepath.Join(dir, "app/a.yaml"))
	if moved := s.Widen(); !moved || s.Root != dir || s.Entry != "app/a.yaml" {
		t.Fatalf("moved %t to %s with entry %s", moved, s.Root, s.Entry)
	}
	if open(t, filepath.Join(dir, "app")).Widen() {
		t.Error("a folder's root moved")
	}
	got := describe(t, s, source.Contents{Definitions: []string{"app-types/t.yaml"}, Artifacts: []string{"site", "absent.sh"}}, &diag.List{})
	if diff := cmp.Diff([]string{"app-types/t.yaml definition", "app/a.yaml definition", "site/css/main", "site/index"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestInlineContentIsBounded(t *testing.T) {
	content := files{"a.yaml": topology}
	for i := range 100 {
		content[fmt.Sprint(i)] = strings.Repeat("x", 64<<10)
	}
	described := strings.Join(describe(t, open(t, folder(t, content)), source.Contents{}, &diag.List{}), "\n")
	if got := strings.Count(described, "by digest"); got != 36 {
		t.Errorf("%d files go by digest, want the 36 that do not fit in 4 MiB", got)
	}
}

func inline(path, text string) *modelv1.File { return source.InlineFile(path, []byte(text)) }

func TestFS(t *testing.T) {
	pkg := &modelv1.Package{Files: []*modelv1.File{inline("a.yaml", types), inline("x/y/z", "z"), inline("x/empty", "")}}
	check(t, fstest.TestFS(source.FS(pkg), "a.yaml", "x/y/z", "x/empty"))

	large := source.FS(&modelv1.Package{Files: []*modelv1.File{{Path: "image", Size: 9}}})
	if info, err := fs.Stat(large, "image"); err != nil || info.Size() != 9 {
		t.Errorf("Stat gave %v, %v", info, err)
	}
	if _, err := fs.ReadFile(large, "image"); !errors.Is(err, source.ErrByDigest) {
		t.Errorf("ReadFile gave %v", err)
	}
}

func TestCheck(t *testing.T) {
	altered := inline("b", "x")
	altered.Content = []byte("y")
	for want, file := range map[string]*modelv1.File{
		`"../b" is not a plain path`: inline("../b", ""),
		`"/b" is not a plain path`:   inline("/b", ""),
		"twice":                      inline("a", ""),
		"as a file and as a folder":  inline("a/b", ""),
		"malformed digest":           {Path: "b", Digest: "sha256:x"},
		"does not match":             altered,
	} {
		err := source.Check(&modelv1.Package{Entry: "a", Files: []*modelv1.File{inline("a", ""), file}})
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLocate(t *testing.T) {
	for _, test := range [][4]string{
		{"/home/ann/app", "defs/a.yaml", "/home/ann", "app/defs/a.yaml"},
		{"/home/ann/app", "a.yaml", "/home/ann/app/scripts", "../a.yaml"},
		{"/srv/app.csar", "a.yaml", "/home/ann/deep/down", "/srv/app.csar/a.yaml"},
		{"/home/ann/app", "/home/ann/inputs.yaml", "/home/ann", "inputs.yaml"},
	} {
		if got := source.Locate(test[0], test[1], test[2]); got != test[3] {
			t.Errorf("Locate%q = %q", test[:3], got)
		}
	}
}
