package grammar

import (
	"bytes"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/textfile"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

const profileKey = "profile"

// IsTOSCA reports whether the start of a file mentions a version of TOSCA.
func IsTOSCA(head []byte) bool { return bytes.Contains(textfile.Decode(head), []byte(versionKey)) }

// ProfileName returns the profile that a file declares, or "". Unless the file
// is JSON it parses one line, so that many files can be asked.
func ProfileName(data []byte) string {
	read := func(text []byte) string {
		if root := yamlfile.Read("", text, &diag.List{}); root != nil && root.Lookup(profileKey) != nil {
			return root.Lookup(profileKey).Text
		}
		return ""
	}
	if bytes.HasPrefix(bytes.TrimSpace(textfile.Decode(data)), []byte("{")) {
		return read(data)
	}
	for _, line := range textfile.Lines(data) {
		if strings.HasPrefix(strings.TrimLeft(line, `"'`), profileKey) {
			if name := read([]byte(line)); name != "" {
				return name
			}
			// The name may be on a line of its own.
			return read(data)
		}
	}
	return ""
}

// checkProfile applies 2.0 section 6.7.1.
func (d *decoder) checkProfile(root *yamlfile.Node) {
	if d.file.Profile.Given() && root.Lookup(d.keys.topology) != nil {
		d.diagnostics.Errorf(diag.InvalidSyntax, d.file.Profile.Range, "a file that declares a profile cannot have a %q", d.keys.topology).
			Hintf("move the template to a file that imports the profile")
	}
}
