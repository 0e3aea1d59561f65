package diag

import (
	"fmt"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// The escapes of GitHub's workflow commands. They keep a user's text from ending
// the command, or from starting another.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub renders a diagnostic as the line that makes GitHub Actions annotate it.
func (r Renderer) GitHub(d *modelv1.Diagnostic) string {
	at := d.GetRange()
	var properties []string
	if file := r.locate(at); file != "" {
		properties = append(properties, "file="+githubProperty.Replace(printable.Line(file)))
	}
	number := func(name string, n uint32) {
		if n > 0 {
			properties = append(properties, fmt.Sprintf("%s=%d", name, n))
		}
	}
	number("line", at.GetLine())
	// GitHub takes columns only for a range within one line.
	if at.GetEndLine() > at.GetLine() {
		number("endLine", at.GetEndLine())
	} else {
		number("col", at.GetColumn())
		number("endColumn", at.GetEndColumn())
	}
	properties = append(properties, "title="+githubProperty.Replace(d.GetCode()))

	lines := []string{d.GetMessage()}
	if d.GetHint() != "" {
		lines = append(lines, "hint: "+d.GetHint())
	}
	for _, related := range d.GetRelated() {
		lines = append(lines, strings.TrimPrefix(r.Place(related.GetRange())+": "+related.GetMessage(), ": "))
	}
	message := githubMessage.Replace(printable.Text(strings.Join(lines, "\n")))
	return fmt.Sprintf("::%s %s::%s\n", severityName(d), strings.Join(properties, ","), message)
}
