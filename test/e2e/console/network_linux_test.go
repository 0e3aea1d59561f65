//go:build e2e

package console_test

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tutti-tosca/tutti/test/harness"
)

const isolated = "TUTTI_TEST_OWN_NETWORK"

// TestMain runs the suite again in a network that has only loopback, if it has the
// right to. Chromium drops its requests whenever an address of the machine changes,
// as one does each time a container starts.
func TestMain(m *testing.M) {
	if os.Getenv(isolated) != "" {
		if err := raiseLoopback(); err != nil {
			log.Fatal(err)
		}
		os.Exit(m.Run())
	}
	// Building may have modules to download.
	if err := harness.Build(); err != nil {
		log.Fatal(err)
	}
	suite := exec.Command("/proc/self/exe", os.Args[1:]...)
	suite.Env, suite.Stdout, suite.Stderr = append(os.Environ(), isolated+"=1"), os.Stdout, os.Stderr
	suite.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if err := suite.Run(); errors.Is(err, os.ErrPermission) {
		os.Exit(m.Run())
	} else if err != nil {
		log.Fatal(err)
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}
