package harness

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// debianSources are the machine's own apt sources for Debian itself.
const debianSources = "/etc/apt/sources.list.d/debian.sources"

// Image returns the name of an image that holds bash, coreutils and the given
// Debian packages. It is built on first use and kept, so no test pulls anything.
func Image(tb testing.TB, packages ...string) string {
	tb.Helper()
	needDocker(tb)
	packages = slices.Sorted(slices.Values(packages))
	// Unpacking is enough for a shell. Other packages need their installation scripts run.
	recipe := []string{"--variant=essential", "--include=" + strings.Join(packages, ","), "--dpkgopt=force-unsafe-io"}
	if len(packages) == 0 {
		recipe = []string{"--variant=extract", "--include=bash,coreutils,dash,base-files,grep,sed,hostname,perl-base"}
	}
	recipe = append(recipe, "--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/locale/*")
	digest := sha256.Sum256([]byte(strings.Join(recipe, " ")))
	tag := fmt.Sprintf("%x", digest[:6])
	name := "tutti-test:" + tag

	// Suites run side by side, and only one of them should build.
	lock, err := os.Create(filepath.Join(os.TempDir(), "tutti-test-image-"+tag+".lock"))
	Check(tb, err)
	defer lock.Close()
	Check(tb, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	if exec.Command("docker", "image", "inspect", name).Run() == nil {
		return name
	}
	if _, err := os.Stat(debianSources); err != nil {
		Missing(tb, debianSources)
	}
	archive := filepath.Join(tb.TempDir(), "image.tar")
	run(tb, Need(tb, "mmdebstrap"), append(recipe, "", archive, debianSources)...)
	run(tb, "docker", "import", "--change", "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", archive, name)
	return name
}
