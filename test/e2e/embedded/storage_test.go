//go:build e2e

package embedded_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// eachFile visits the regular files under a folder, which may be changing.
func eachFile(t *testing.T, folder string, visit func(path string, content []byte)) {
	t.Helper()
	harness.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && entry.Type().IsRegular() {
			content, err = os.ReadFile(path)
			visit(path, content)
		}
		if os.IsNotExist(err) && path != folder {
			return nil
		}
		return err
	}))
}

func TestSecretIsNeverInClearText(t *testing.T) {
	const secret = "correct-horse-battery-staple"
	s := harness.New(t)
	r := unpack(s, "secret", "vault")
	inputs := s.Write("inputs.yaml", []byte("password: "+secret))
	hidden := func(where, text string) {
		if strings.Contains(text, secret) {
			t.Errorf("the secret is in %s", where)
		}
	}
	search := func() {
		for _, folder := range []string{s.Home, s.Temp} {
			eachFile(t, folder, func(path string, content []byte) { hidden(path, string(content)) })
		}
		for _, resident := range s.Residents() {
			hidden("a process's arguments", strings.Join(resident.Arguments, " "))
		}
	}

	release := r.Hold("start")
	deploy := s.Start("tutti", "deploy", "vault", "--name", "vault", "--inputs", inputs)
	r.Await("begin start")
	search()
	release()
	hidden("deploy's output", deploy.Wait().Exits(0).Output())
	search()

	if got := r.Environment("start")["url"]; got != "db://"+secret {
		t.Errorf("the script got the url %q", got)
	}
	s.Tutti("logs", "vault").Says("the phrase is", "connecting to")
	for _, command := range []string{
		"logs vault", "status vault", "outputs vault", "plan vault --inputs inputs.yaml", "compile vault --inputs inputs.yaml",
	} {
		for _, format := range []string{"", " --format json"} {
			hidden(command+format, s.Tutti(strings.Fields(command+format)...).Exits(0).Output())
		}
	}
	if got := s.Outputs("vault", "--show-sensitive")["url"]; got != "db://"+secret {
		t.Errorf("with --show-sensitive, the url is %q", got)
	}
}

func TestLargeFileArrivesWholeAndIsStoredOnce(t *testing.T) {
	s := harness.New(t)
	s.Unpack("testdata/large.txtar", "large")
	image := make([]byte, 24<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image)
	s.Write("large/disk.img", image)

	var stored [2]int
	for i, name := range []string{"first", "second"} {
		s.Tutti("deploy", "large", "--name", name).Exits(0)
		if got, want := harness.Read(t, filepath.Join(s.Dir, name+".sum")), fmt.Sprintf("%x  -\n", sha256.Sum256(image)); got != want {
			t.Errorf("the script read a file with the sum %q, want %q", got, want)
		}
		eachFile(t, filepath.Join(s.Home, "store"), func(_ string, content []byte) { stored[i] += len(content) })
	}
	if stored[0] < len(image) || stored[1] > len(image)*3/2 {
		t.Errorf("after each deploy the store held %d bytes, want one copy of %d", stored, len(image))
	}
}
