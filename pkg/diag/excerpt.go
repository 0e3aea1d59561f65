package diag

import (
	"io/fs"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// maxSourceLine bounds, in bytes, what each diagnostic carries of a file that is
// one long line, as generated JSON is.
const maxSourceLine = 1000

// AddSourceLines gives each diagnostic the line that it points at, unless it is
// sensitive, has one already, or points at a file that cannot be read.
func AddSourceLines(diagnostics []*modelv1.Diagnostic, files fs.FS) {
	read := map[string][]string{}
	for _, d := range diagnostics {
		if d.GetSensitive() || d.GetSourceLine() != "" || d.GetRange().GetLine() == 0 {
			continue
		}
		name := d.GetRange().GetFile()
		if _, ok := read[name]; !ok {
			read[name] = readLines(files, name)
		}
		d.SourceLine = lineAt(read[name], d.GetRange())
	}
}

// SourceLine returns the first line of a range, or "" if it cannot be read.
func SourceLine(files fs.FS, at *modelv1.Range) string {
	return lineAt(readLines(files, at.GetFile()), at)
}

func readLines(files fs.FS, name string) []string {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil
	}
	// YAML 1.2 section 5.4: CR, LF and CRLF each end a line.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(data), "\ufeff"))
	return strings.Split(text, "\n")
}

func lineAt(lines []string, at *modelv1.Range) string {
	if at.GetLine() == 0 || int(at.GetLine()) > len(lines) {
		return ""
	}
	line := lines[at.GetLine()-1]
	// A protobuf string must be UTF-8.
	return strings.ToValidUTF8(line[:min(len(line), maxSourceLine)], "\ufffd")
}
