package machine

import (
	"io/fs"
	"strconv"
	"strings"
)

// installedMemory returns the size that a machine is sold with, from sysfs's folder of
// memory blocks. The usable memory is some percent less, as the kernel keeps a part. It
// serves where there are no blocks, or where they are too coarse or a balloon has taken much.
func installedMemory(blocks fs.FS, usable uint64) uint64 {
	read := func(name string) string {
		text, _ := fs.ReadFile(blocks, name)
		return strings.TrimSpace(string(text))
	}
	size, _ := strconv.ParseUint(read("block_size_bytes"), 16, 64)
	states, _ := fs.Glob(blocks, "memory*/state")
	var installed uint64
	for _, state := range states {
		if read(state) == "online" {
			installed += size
		}
	}
	if installed < usable || installed > usable+usable/2 {
		return usable
	}
	return installed
}
