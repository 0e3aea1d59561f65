//go:build e2e

package clouds_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// withDisk gives a script a new loop device, and an /etc of its own. It runs in a mount namespace.
const withDisk = `
truncate --size 300M disk
device=$(losetup --find --show disk)
trap 'losetup --detach "$device"' EXIT
mkdir etc
printf '# theirs' >etc/fstab
mount --bind etc /etc
export device location="$PWD/my \data" blank=true
step() { action=$1 bash "$script"; }
refused() {
  before=$(cksum <"$device")
  if said=$(step mount 2>&1); then echo "it was mounted"; exit 1; fi
  [[ $said == *"$1"* && $(cksum <"$device") == "$before" && $(</etc/fstab) == "# theirs" ]] || { echo "$said"; exit 1; }
}
set -x
`

// A machine of the stand-ins may not mount, so here the script that does meets a real kernel.
func TestMountingARealDisk(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/dev/loop-control"); err != nil || os.Geteuid() != 0 || exec.Command("unshare", "--mount", "true").Run() != nil {
		harness.Missing(t, "the right to mount a loop device")
	}
	for name, check := range map[string]string{
		"what is written outlives the mount": `
			step mount; step mount
			echo kept >"$location/file"
			[[ $(wc -l </etc/fstab) == 2 ]]
			umount "$location"; mount --all # as at boot
			[[ $(<"$location/file") == kept ]]
			step unmount; step unmount
			[[ ! -e $location/file && $(</etc/fstab) == "# theirs" ]]
			step mount
			[[ $(<"$location/file") == kept ]]`,
		"another's file system is used": `
			mkfs.ext2 -q "$device"; blank=false step mount
			[[ $(findmnt -no FSTYPE "$location") == ext2 ]]`,
		"another's empty disk":    `blank=false refused "formats only a volume that it has made empty"`,
		"bytes with no name":      `echo precious | dd of="$device" bs=1M seek=9 conv=fsync; refused "holds something"`,
		"swap":                    `mkswap "$device"; refused "holds something"`,
		"a damaged file system":   `mkfs.ext4 -q "$device"; dd if=/dev/zero of="$device" bs=1M count=4 conv=fsync; refused "holds something"`,
		"files at the location":   `mkdir "$location"; touch "$location/.file"; refused "is not empty"`,
		"a mount at the location": `mkdir "$location"; mount -t tmpfs none "$location"; refused "something else is mounted"`,
	} {
		command := exec.CommandContext(t.Context(), "unshare", "--mount", "bash", "-euc", withDisk+check)
		command.Dir, command.Env = t.TempDir(), []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "script=" + harness.Path(t, "pkg/runner/mount/mount.sh")}
		if printed, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, strings.TrimSpace(string(printed)))
		}
	}
}
