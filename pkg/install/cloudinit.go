package install

import (
	"fmt"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/remote"
)

// How often a machine tries to download, five seconds apart. A guest's goes on for a
// day, as a run that is resumed can only wait for it.
const (
	downloadRounds      = 30
	guestDownloadRounds = 17280
)

// CloudInit returns user data that installs and enrols an agent: a shell script of
// a few kilobytes. It downloads the program from a server whose HTTPS port is at one of the
// bases, and runs it only if it has the digest given for the machine's architecture.
func CloudInit(a Agent, bases []string, digests Digests) (string, error) {
	if len(digests) == 0 {
		return "", fault.Newf(fault.ErrNotFound, "the server has no agent to offer: put what `make agents` builds beside its program")
	}
	var commands strings.Builder
	commands.WriteString("case $(uname -m) in\n")
	for _, known := range architectures() {
		if digest := digests[known.name]; digest != "" {
			fmt.Fprintf(&commands, "%s) digest=%s && set --", known.uname, remote.Quote(digest))
			for _, base := range bases {
				commands.WriteString(" " + remote.Quote(downloadURL(base, known.name)))
			}
			commands.WriteString(" ;;\n")
		}
	}
	rounds := downloadRounds
	if a.Guest != "" {
		rounds = guestDownloadRounds
	}
	fmt.Fprintf(&commands, `*) fail "the server has no agent for $(uname -m)" ;;
esac
need=$(claim)
[ -z "$need" ] || download %d "$@"
set_up`, rounds)
	return a.script("", commands.String())
}
