//go:build e2e

package clouds_test

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

// boot does what a cloud's image would: it starts sshd, and runs the user data as root.
// A container may not mount, so its mount only notes the location, and its mkfs copies a file system.
const boot = `
touch /booted
printf '#!/bin/sh\necho "$2" >>/mounted' >/usr/local/bin/mount
printf '#!/bin/sh\ncp /dev/disk/formatted "$2"; touch /formatted' >/usr/local/bin/mkfs.ext4
chmod 755 /usr/local/bin/*
mkdir -p /run/sshd
echo "127.0.0.1 $(hostname)" >>/etc/hosts
[ "$2" = host ] || /usr/sbin/sshd -E /var/log/sshd
printf %s "$1" >/user-data
chmod 700 /user-data
/user-data || echo "the user data failed"
exec sleep infinity`

// relay joins its standard streams to a port of the machine.
const relay = `exec 3<>"/dev/tcp/127.0.0.1/$1" 4<&0; cat <&3 & cat <&4 >&3 & wait -n; kill $(jobs -p)`

// machines are the containers that stand for a cloud's virtual machines.
type machines struct {
	engine *harness.Engine
	// connected machines share the test's network. Others have none, and are reached only through open ports.
	connected bool
	// dead machines never run their user data.
	dead bool
	// withEngine gives machines the socket of the test's Docker engine.
	withEngine bool

	tb    testing.TB
	image string
	// disks is the folder that machines see as /dev/disk. A volume is a file there.
	disks string
	mutex sync.Mutex
	// booted has all that there have been, in order.
	booted []*machine
}

type machine struct{ name, container, userData string }

func newMachines(tb testing.TB) *machines {
	tb.Helper()
	m := &machines{tb: tb, image: harness.Image(tb, "curl", "openssh-server", "sudo"), disks: tb.TempDir(), engine: harness.Docker(tb)}
	tb.Cleanup(func() {
		if tb.Failed() && len(m.userData()) > 0 {
			log, _ := exec.Command("docker", "logs", m.latest("").container).CombinedOutput()
			tb.Logf("the machine's console:\n%s", log)
		}
	})
	return m
}

// docker may be called from any goroutine.
func (m *machines) docker(arguments ...string) {
	if out, err := exec.Command("docker", arguments...).CombinedOutput(); err != nil {
		m.tb.Errorf("docker %s: %v\n%s", arguments[0], err, out)
	}
}

func (m *machines) boot(name, userData string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	container := fmt.Sprint(m.engine.Name, "-vm-", len(m.booted))
	m.booted = append(m.booted, &machine{name, container, userData})
	if m.dead {
		return
	}
	network := "none"
	if m.connected {
		network = "host"
	}
	arguments := []string{"run", "--detach", "--init", "--name", container, "--label", "test=" + m.engine.Name, "--network", network, "--hostname", "vm"}
	arguments = append(arguments, "--volume", m.disks+":/dev/disk")
	if m.withEngine {
		arguments = append(arguments, "--volume", "/var/run/docker.sock:/var/run/docker.sock")
	}
	m.docker(append(arguments, m.image, "sh", "-ec", boot, "sh", userData, network)...)
}

func (m *machines) destroy(name string) {
	if !m.dead {
		m.docker("rm", "--force", m.latest(name).container)
	}
}

// attach has a volume appear, with what it held when it was last there.
func (m *machines) attach(device string) {
	const script = `mkdir -p "${0%/*}"; truncate --size 8M "$0"; /sbin/mkfs.ext4 -qF "$1/formatted" 8M`
	file := filepath.Join(m.disks, strings.TrimPrefix(device, "/dev/disk/"))
	if out, err := exec.Command("sh", "-ec", script, file, m.disks).CombinedOutput(); err != nil {
		m.tb.Errorf("attaching %s: %v\n%s", device, err, out)
	}
}

// latest returns the last machine to boot under a name, or with "" under any.
func (m *machines) latest(name string) *machine {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, machine := range slices.Backward(m.booted) {
		if name == "" || machine.name == name {
			return machine
		}
	}
	m.tb.Errorf("no machine %q has booted", name)
	return &machine{}
}

func (m *machines) userData() (all []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, machine := range m.booted {
		all = append(all, machine.userData)
	}
	return all
}

// open leads a public port to a machine's sshd, which is all that listens in it.
func (m *machines) open(public netip.AddrPort, name string, private uint16) (closed func()) {
	if private != 22 {
		return func() {}
	}
	listener, err := net.Listen("tcp", public.String())
	if err != nil {
		m.tb.Errorf("opening a port: %v", err)
		return func() {}
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go carry(conn, m.latest(name).container, private)
		}
	}()
	closed = func() { _ = listener.Close() }
	m.tb.Cleanup(closed)
	return closed
}

// carry ends when either side does. To the caller, a failure is a machine that does not answer.
func carry(conn net.Conn, container string, port uint16) {
	defer conn.Close()
	command := exec.Command("docker", "exec", "--interactive", container, "bash", "-c", relay, "bash", fmt.Sprint(port))
	command.Stdout = conn
	input, err := command.StdinPipe()
	if err != nil || command.Start() != nil {
		return
	}
	go func() {
		_, _ = io.Copy(input, conn)
		_ = input.Close()
	}()
	_ = command.Wait()
}

// sh runs a script on the latest machine, and returns what it printed.
func (m *machines) sh(script string, arguments ...string) string {
	m.tb.Helper()
	return strings.TrimSpace(m.engine.Run(append([]string{"exec", m.latest("").container, "sh", "-ec", script, "sh"}, arguments...)...))
}
