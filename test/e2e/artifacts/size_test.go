//go:build e2e

package artifacts

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

const (
	gigabyte  = 1 << 30
	memoryCap = 300_000_000
)

func noise() io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), gigabyte) }

// measure runs tutti, and checks the peak resident memory of every process in the
// sandbox. The kernel keeps each peak, so a sample misses none that came before it.
func measure(t *testing.T, s *harness.Sandbox, arguments ...string) {
	t.Helper()
	peaks := map[string]int{}
	command := s.Start("tutti", arguments...)
	for ; command.Running(); time.Sleep(100 * time.Millisecond) {
		for _, resident := range s.Residents() {
			name := filepath.Base(resident.Arguments[0])
			if slices.Contains(resident.Arguments, "keeper") {
				name = "keeper"
			}
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", resident.PID))
			_, rest, _ := strings.Cut(string(status), "VmHWM:")
			var kibibytes int
			_, _ = fmt.Sscan(rest, &kibibytes)
			peaks[name] = max(peaks[name], kibibytes<<10)
		}
	}
	command.Wait().Exits(0)
	if peaks["tutti"] == 0 || peaks["keeper"] == 0 {
		t.Errorf("tutti or its keeper was not measured: %v", peaks)
	}
	for name, peak := range peaks {
		if t.Logf("%s: %d MB", name, peak/1e6); peak > memoryCap {
			t.Errorf("%s took more than %d MB", name, memoryCap/1_000_000)
		}
	}
}

func TestGigabyteArtifact(t *testing.T) {
	hash := sha256.New()
	_, err := io.Copy(hash, noise())
	harness.Check(t, err)
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, noise()) }))
	defer store.Close()
	for _, form := range []string{"embedded", "split"} {
		t.Run(form, func(t *testing.T) {
			s := harness.New(t)
			if form == "split" {
				s.Split().Orchestrator.Agent("--host", "local")
			}
			// The script lasts long enough for its keeper to be sampled.
			write(s, "", fmt.Sprintf(`
      artifacts: { big: { type: File, file: "%s/big", deploy_path: $DIR/big, checksum: "%x", checksum_algorithm: sha256 } }
      interfaces: { Standard: { operations: { create: create.sh } } }`, store.URL, hash.Sum(nil)),
				map[string]string{"create.sh": `wc -c < "$big" > $DIR/size; sleep 2`})
			measure(t, s, deploy("app")...)
			holds(t, s, "size", fmt.Sprintln(gigabyte))
		})
	}
}

func TestGigabyteOfOutput(t *testing.T) {
	s := harness.New(t)
	write(s, "", "\n      interfaces: { Standard: { operations: { create: create.sh } } }",
		map[string]string{"create.sh": fmt.Sprintf("yes %s | head -c %d; echo the last words; sleep 1", strings.Repeat("x", 127), gigabyte)})
	measure(t, s, deploy("app")...)
	if logs := s.Tutti("logs", "app").Exits(0); !strings.Contains(logs.Stdout, "the last words") {
		t.Error("the end of the output was lost")
	}
	var stored int64
	harness.Check(t, filepath.Walk(s.Home, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			stored += info.Size()
		}
		return nil
	}))
	if t.Logf("on disk: %d MB", stored/1e6); stored > 32<<20 {
		t.Error("the output was not cut short")
	}
}
