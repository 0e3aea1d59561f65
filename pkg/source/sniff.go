package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/pattern"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// versionPattern finds a template's version in YAML or JSON, with or without mistakes elsewhere.
var versionPattern = pattern.Lazy(`(?m)(?:^|["'])tosca_definitions_version["']?\s*:\s*["']?([\w:/.-]+)`)

// readText returns the start of a file, in which to look for its keys.
func (s *Source) readText(name string) (string, error) {
	data, err := readHead(s.Files, name, 16<<20)
	return string(textfile.Decode(data)), err
}

func toscaVersion(text string) string {
	// The pattern is slow to pass over text, so it starts near the key.
	start := max(strings.Index(text, "tosca_definitions_version")-1, 0)
	if match := versionPattern().FindStringSubmatch(text[start:min(len(text), start+64<<10)]); match != nil {
		return match[1]
	}
	return ""
}

// hasTopKey looks at the text and not its syntax, so that a template with a
// mistake in it is still found, and the parser can say what the mistake is.
func hasTopKey(text, key string) bool {
	return strings.HasPrefix(text, key) || slices.ContainsFunc([]string{"\n", "\r", `"`, "'", "{"}, func(before string) bool {
		return strings.Contains(text, before+key)
	})
}

func mayBeTemplate(name string) bool {
	return name[0] != '.' && slices.Contains([]string{".yaml", ".yml", ".json", ".tosca"}, strings.ToLower(path.Ext(name)))
}

func isArchiveName(name string) bool {
	return slices.Contains([]string{".csar", ".zip", ".tar", ".tgz", ".gz"}, strings.ToLower(path.Ext(name)))
}

// Mentions returns, by path, the text of each TOSCA file that has a word in it.
// It follows no import, and leaves a file that cannot be read for the parser to report.
func (s *Source) Mentions(word string) map[string]string {
	texts := map[string]string{}
	look := func(name string) {
		if text, _ := s.readText(name); strings.Contains(text, word) && hasTopKey(text, "tosca_definitions_version") {
			texts[name] = text
		}
	}
	if look(s.Entry); !s.loose {
		_ = fs.WalkDir(s.Files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && name != s.Entry && mayBeTemplate(entry.Name()) && isRegular(s.Files, name) {
				look(name)
			}
			return nil
		})
	}
	return texts
}
