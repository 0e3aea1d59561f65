package diag

import (
	"io"
	"io/fs"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// maxSourceLine bounds, in bytes, what each diagnostic carries of a file that is
// one long line, as generated JSON is.
const maxSourceLine = 1000

// maxQuotedFile is as much of a file as the YAML reader accepts.
const maxQuotedFile = 64 << 20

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
		if line := lineAt(read[name], d.GetRange()); !hasLogin(line) {
			d.SourceLine = line
		}
	}
}

// hasLogin reports whether a line has a URL with a user in it. Such a line may be
// too faulty for any stage to know it for a secret.
func hasLogin(line string) bool {
	for _, rest := range strings.Split(line, "://")[1:] {
		if end := strings.IndexAny(rest, "@/ \t"); end >= 0 && rest[end] == '@' {
			return true
		}
	}
	return false
}

// Withhold marks as sensitive each diagnostic that points at a line with a secret
// on it, whatever the diagnostic is about.
func Withhold(diagnostics []*modelv1.Diagnostic, secrets []*modelv1.Range) {
	if len(diagnostics) == 0 {
		return
	}
	type line struct {
		file   string
		number uint32
	}
	hidden := map[line]bool{}
	for _, at := range secrets {
		for number := at.GetLine(); number <= max(at.GetLine(), at.GetEndLine()); number++ {
			hidden[line{at.GetFile(), number}] = true
		}
	}
	for _, d := range diagnostics {
		d.Sensitive = d.GetSensitive() || hidden[line{d.GetRange().GetFile(), d.GetRange().GetLine()}]
	}
}

func readLines(files fs.FS, name string) []string {
	file, err := files.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxQuotedFile))
	if err != nil {
		return nil
	}
	return textfile.YAMLLines(data)
}

func lineAt(lines []string, at *modelv1.Range) string {
	if at.GetLine() == 0 || int(at.GetLine()) > len(lines) {
		return ""
	}
	line := lines[at.GetLine()-1]
	// A protobuf string must be UTF-8.
	return strings.ToValidUTF8(line[:min(len(line), maxSourceLine)], "\ufffd")
}
