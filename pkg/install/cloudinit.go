package install

import (
	"fmt"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/remote"
)

// CloudInit returns user data that installs and enrols an agent: a shell script of
// a few kilobytes. It downloads the program from the server whose HTTPS port is at
// base, and runs it only if it has the digest given for the machine's architecture.
func CloudInit(a Agent, base string, digests Digests) (string, error) {
	if len(digests) == 0 {
		return "", fault.Newf(fault.ErrNotFound, "the server has no agent to offer: put what `make agents` builds beside its program")
	}
	var commands strings.Builder
	commands.WriteString("case $(uname -m) in\n")
	for _, known := range architectures() {
		if digest := digests[known.name]; digest != "" {
			fmt.Fprintf(&commands, "%s) digest=%s url=%s ;;\n", known.uname, remote.Quote(digest), remote.Quote(downloadURL(base, known.name)))
		}
	}
	commands.WriteString(`*) fail "the server has no agent for $(uname -m)" ;;
esac
need=$(claim)
[ -z "$need" ] || download "$url"
set_up`)
	return a.script("", commands.String())
}
