package harness

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Path returns the absolute form of a path in the sandbox.
func (s *Sandbox) Path(name string) string { return filepath.Join(s.Dir, name) }

// Read returns the content of a file in the sandbox.
func (s *Sandbox) Read(name string) string {
	s.tb.Helper()
	return Read(s.tb, s.Path(name))
}

// Exists reports whether the sandbox has a file, a folder or a link of this name.
func (s *Sandbox) Exists(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return err == nil
}

// Mkdir makes a folder in the sandbox, and returns its path.
func (s *Sandbox) Mkdir(name string) string {
	s.tb.Helper()
	path := s.Path(name)
	Check(s.tb, os.MkdirAll(path, 0o700))
	return path
}

// Write makes a file in the sandbox, and returns its path.
func (s *Sandbox) Write(name string, content []byte) string {
	s.tb.Helper()
	s.Mkdir(filepath.Dir(name))
	path := s.Path(name)
	Check(s.tb, os.WriteFile(path, content, 0o600))
	return path
}

// Edit replaces a text wherever a file of the sandbox has it, and ends the test if it has none.
func (s *Sandbox) Edit(name, from, to string) {
	s.tb.Helper()
	content := s.Read(name)
	if !strings.Contains(content, from) {
		s.tb.Fatalf("%s does not have %q", name, from)
	}
	s.Write(name, []byte(strings.ReplaceAll(content, from, to)))
}

// Unpack writes the files of a txtar archive to a folder in the sandbox.
func (s *Sandbox) Unpack(archive, folder string) {
	s.tb.Helper()
	parsed, err := txtar.ParseFile(archive)
	Check(s.tb, err)
	for _, file := range parsed.Files {
		s.Write(filepath.Join(folder, file.Name), file.Data)
	}
}

// CopyExample copies a folder of examples/ to the sandbox, under the same name.
func (s *Sandbox) CopyExample(name string) {
	s.tb.Helper()
	Check(s.tb, os.CopyFS(s.Path(name), os.DirFS(Path(s.tb, "examples/"+name))))
}

// SSHKey makes a private key in the sandbox, with its ".pub" beside it, and returns its path.
func (s *Sandbox) SSHKey(name string) string {
	s.tb.Helper()
	run(s.tb, Need(s.tb, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", s.Path(name))
	return s.Path(name)
}

// WorkFile returns a path in the working directory of the embedded home's only deployment.
func (s *Sandbox) WorkFile(name string) string {
	s.tb.Helper()
	deployments := filepath.Join(s.Home, "agent", "deployments")
	entries, err := os.ReadDir(deployments)
	if len(entries) != 1 {
		s.tb.Fatalf("want one working directory, not %v (%v)", entries, err)
	}
	return filepath.Join(deployments, entries[0].Name(), "work", name)
}

// Nowhere fails the test if a file under a folder holds a secret, other than the files that are excepted.
func Nowhere(tb testing.TB, folder, secret string, except ...string) {
	tb.Helper()
	searched := 0
	Check(tb, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && entry.Type().IsRegular() && !slices.Contains(except, path) {
			content, err = os.ReadFile(path)
			searched++
		}
		if bytes.Contains(content, []byte(secret)) {
			tb.Errorf("%s holds the secret", path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // A running store's files come and go.
		}
		return err
	}))
	if searched == 0 {
		tb.Errorf("%s has no file to search", folder)
	}
}
