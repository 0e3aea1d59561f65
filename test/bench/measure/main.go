// Command measure runs a command with its output discarded, and prints its elapsed and
// processor times in nanoseconds, and its highest resident memory in KiB.
//
// Linux counts towards that the memory of the process which started the command. A
// benchmark's may be large, and this one's is small.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func main() {
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stderr = os.Stderr
	began := time.Now()
	if err := command.Run(); err != nil {
		log.Fatal(err)
	}
	elapsed, state := time.Since(began), command.ProcessState
	fmt.Printf("%d %d %d\n", elapsed, state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss)
}
