package install

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// architecture is one for which the agent is built, by each of its names.
type architecture struct {
	name, uname string
	machine     elf.Machine
}

func architectures() []architecture {
	return []architecture{{"amd64", "x86_64", elf.EM_X86_64}, {"arm64", "aarch64", elf.EM_AARCH64}}
}

// Programs is a folder that holds tutti-agent for one or more architectures.
type Programs string

// Beside returns the folder of the running program.
func Beside() Programs {
	self, _ := os.Executable() // without it, Open says what is missing
	// An installed tutti is a link, which only Linux has already followed.
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	return Programs(filepath.Dir(self))
}

// Open returns the agent for an architecture, as Go or uname calls it:
// tutti-agent if that fits, as it is built with its neighbours, or else tutti-agent-linux-ARCH.
func (p Programs) Open(name string) (*os.File, error) {
	all := architectures()
	i := slices.IndexFunc(all, func(a architecture) bool { return a.name == name || a.uname == name })
	if i < 0 {
		return nil, fault.Newf(fault.ErrNotFound, "the agent runs on amd64 and arm64, and not on %q", name)
	}
	own := "tutti-agent-linux-" + all[i].name
	for _, candidate := range []string{"tutti-agent", own} {
		file, err := os.Open(filepath.Join(string(p), candidate))
		if err != nil {
			continue
		}
		if header, err := elf.NewFile(file); err == nil && header.Machine == all[i].machine && isStatic(header) {
			return file, nil
		}
		file.Close()
	}
	return nil, fault.Newf(fault.ErrNotFound, "there is no agent for %s: put %s, which `make agents` builds, in %s", all[i].name, own, p)
}

func isStatic(program *elf.File) bool {
	return !slices.ContainsFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP })
}

// digestOf returns a file's SHA-256 as sha256sum prints it, and leaves its offset alone.
func digestOf(file *os.File) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, io.NewSectionReader(file, 0, 1<<62))
	return hex.EncodeToString(hash.Sum(nil)), err
}
