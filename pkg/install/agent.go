// Package install puts agents on machines, over SSH or through cloud-init. Both
// ways run the same shell script there.
package install

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/remote"
)

// hostLock is the file by which the agents on one machine take turns. The unit names it too.
const hostLock = "/run/tutti-host.lock"

var (
	//go:embed agent.sh
	functions string
	// packagedUnit is the Debian package's unit, of which an installed one is a variation.
	//go:embed tutti-agent.service
	packagedUnit string
)

// Agent describes an agent to install.
type Agent struct {
	// Guest is the host name of an agent that lasts as long as one Compute node. A
	// machine may have many, each with files of its own. Empty means the machine's own agent.
	Guest string
	// Name is the name under which to enrol. Empty leaves it to the token, or else to the machine.
	Name string
	// Owner tells this agent from any other that could be in its place.
	Owner string
	// Servers are the addresses to dial. A guest with none dials its door.
	Servers []string
	// Token is the text of a join token. An agent that has enrolled needs none.
	Token string
}

func (a Agent) name() string { return strings.TrimSuffix("tutti-agent-"+a.Guest, "-") }

func (a Agent) state() string { return "/var/lib/" + a.name() }

func (a Agent) program() string { return "/usr/local/bin/" + a.name() }

// door is the socket at which a tunnel ends.
func (a Agent) door() string { return "/run/" + a.name() + "/door" }

func (a Agent) flags() string {
	common := "--host-lock " + hostLock + " --state-dir " + a.state()
	if len(a.Servers) == 0 {
		return fmt.Sprintf("%s --door %s --door-host %s", common, a.door(), a.Guest)
	}
	if a.Name != "" {
		common += " --name " + a.Name
	}
	return fmt.Sprintf("%s --server %s --join-token-file %s/join-token", common, strings.Join(a.Servers, ","), a.state())
}

// check admits only what is one plain word, to a shell and to systemd alike.
func (a Agent) check() error {
	if !regexp.MustCompile(`^[\w.-]*$`).MatchString(a.Guest + a.Name) {
		return fault.Newf(fault.ErrInvalid, "%q cannot be the name of an installed agent: use letters, digits, '.', '_' and '-'", a.Guest+a.Name)
	}
	address := regexp.MustCompile(`^([\w.-]+|\[[0-9a-fA-F:.]+\]):\d+$`)
	for _, server := range a.Servers {
		if !address.MatchString(server) {
			return fault.Newf(fault.ErrInvalid, "the server's address must be HOST:PORT, not %q", server)
		}
	}
	return nil
}

func (a Agent) unit() string {
	var unit strings.Builder
	for line := range strings.Lines(packagedUnit) {
		switch key, _, _ := strings.Cut(line, "="); key {
		case "EnvironmentFile":
		case "ExecStart":
			fmt.Fprintf(&unit, "ExecStart=%s %s\n", a.program(), a.flags())
		default:
			unit.WriteString(line)
		}
	}
	return strings.TrimSpace(unit.String())
}

// script returns a shell script that ends with the given commands. It holds the
// token, so it must go to a shell's input and never into its arguments.
func (a Agent) script(digest, commands string) (string, error) {
	var enrolled string
	if len(a.Servers) > 0 && a.Token == "" {
		enrolled = "yes"
	}
	script := withVariables(functions, [][2]string{
		{"name", a.name()},
		{"program", a.program()},
		{"state", a.state()},
		{"flags", a.flags()},
		{"unit", a.unit()},
		{"owner", a.Owner},
		{"token", a.Token},
		{"enrolled", enrolled},
		{"digest", digest},
		{"door", a.door()},
	})
	// The braces keep a script that was cut short from running, and its commands from reading the rest of it.
	return fmt.Sprintf("%s\n{\n%s\n} </dev/null\n", script, commands), a.check()
}

// withVariables sets names to values at the start of a script.
func withVariables(script string, variables [][2]string) string {
	var whole strings.Builder
	shebang, body, _ := strings.Cut(script, "\n")
	whole.WriteString(shebang + "\n")
	for _, variable := range variables {
		fmt.Fprintf(&whole, "%s=%s\n", variable[0], remote.Quote(variable[1]))
	}
	return whole.String() + body
}
