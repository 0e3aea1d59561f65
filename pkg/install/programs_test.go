package install_test

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/install"
)

// put writes a program that is nothing but its header, and returns its digest.
func put(t *testing.T, folder, name string, machine elf.Machine) string {
	t.Helper()
	header := elf.Header64{Machine: uint16(machine), Version: uint32(elf.EV_CURRENT)}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01") // 64 bits, little-endian, version 1
	var content bytes.Buffer
	if err := errors.Join(binary.Write(&content, binary.LittleEndian, header), os.WriteFile(filepath.Join(folder, name), content.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%x", sha256.Sum256(content.Bytes()))
}

func TestProgramsFitTheArchitecture(t *testing.T) {
	folder := t.TempDir()
	mux := http.NewServeMux()
	mux.Handle(install.DownloadPattern, install.Programs(folder).Handler())
	server := httptest.NewServer(mux)
	defer server.Close()
	expect := func(want install.Digests) {
		t.Helper()
		got, err := install.AskDigests(t.Context(), server.Client(), server.URL)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	expect(install.Digests{})
	own := put(t, folder, "tutti-agent", elf.EM_X86_64)
	expect(install.Digests{"amd64": own})
	put(t, folder, "tutti-agent-linux-arm64", elf.EM_X86_64)
	expect(install.Digests{"amd64": own})
	expect(install.Digests{"amd64": own, "arm64": put(t, folder, "tutti-agent-linux-arm64", elf.EM_AARCH64)})

	if _, err := install.Programs(folder).Open("riscv64"); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("riscv64 gave %v", err)
	}
}

func TestUserDataTakesOnlyPlainWords(t *testing.T) {
	for _, agent := range []install.Agent{
		{Name: "a b", Servers: []string{"server:7440"}},
		{Servers: []string{"server:7440 --slots 1"}},
		{Servers: []string{"server"}},
	} {
		if _, err := install.CloudInit(agent, []string{"https://server:7480"}, install.Digests{"amd64": "0"}); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%+v gave %v, want a refusal", agent, err)
		}
	}
}
