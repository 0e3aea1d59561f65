package machine

import (
	"fmt"
	"testing"
	"testing/fstest"
)

func TestInstalledMemory(t *testing.T) {
	for name, c := range map[string]struct {
		online, offline int
		usable, want    uint64
	}{
		"the kernel keeps a part": {32, 0, 3850, 4096},
		"offline blocks":          {32, 8, 3850, 4096},
		"no blocks":               {0, 0, 3850, 3850},
		"a balloon":               {32, 0, 1900, 1900},
	} {
		blocks := fstest.MapFS{"block_size_bytes": {Data: []byte("8000000\n")}}
		for i := range c.online + c.offline {
			state := "online\n"
			if i >= c.online {
				state = "offline\n"
			}
			blocks[fmt.Sprintf("memory%d/state", i)] = &fstest.MapFile{Data: []byte(state)}
		}
		if got := installedMemory(blocks, c.usable<<20) >> 20; got != c.want {
			t.Errorf("%s: got %d MiB, want %d", name, got, c.want)
		}
	}
}
