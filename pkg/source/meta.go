package source

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pattern"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

const (
	metadataFolder = "TOSCA-Metadata"
	metadataFile   = "TOSCA.meta"
	metadataPath   = metadataFolder + "/" + metadataFile

	// MaxMetaSize is the most bytes that TOSCA.meta may have.
	MaxMetaSize = 16 << 20
)

// The keys of TOSCA.meta's first block (1.3 section 6.2, 2.0 section 17.2.1).
const (
	metaVersionKey = "TOSCA-Meta-File-Version"
	csarVersionKey = "CSAR-Version"
	creatorKey     = "Created-By"
	entryKey       = "Entry-Definitions"
	othersKey      = "Other-Definitions"
)

var (
	metaVersionPattern = pattern.Lazy(`^\d+\.\d+$`)
	listedFilePattern  = pattern.Lazy(`"[^"]*"|\S+`)
)

// meta is a TOSCA.meta file.
type meta struct {
	path string
	// standard holds the keys that the standard defines, by its spelling of them.
	standard map[string]*metaField
	// blocks holds the other keys, in order. There is always a first block.
	blocks [][]*metaField
}

type metaField struct {
	key string
	// parts holds the value: a part for each of its lines.
	parts          []string
	keyAt, valueAt *modelv1.Range
}

func (f *metaField) value() string {
	if f == nil {
		return ""
	}
	return strings.TrimSpace(strings.Join(f.parts, " "))
}

// parseMeta returns nil if the file does not have the syntax of 2.0 section 17.2.
func parseMeta(path string, data []byte, diagnostics *diag.List) *meta {
	if len(data) > MaxMetaSize {
		diagnostics.Errorf(diag.LimitExceeded, &modelv1.Range{File: path}, "the file is larger than %d MiB", MaxMetaSize>>20)
		return nil
	}
	m := &meta{path: path, standard: map[string]*metaField{}, blocks: make([][]*metaField, 1)}
	var last *metaField
	blockEnded := false
	for i, line := range textfile.Lines(data) {
		key, rest, hasColon := strings.Cut(line, ":")
		switch text := strings.TrimSpace(line); {
		case !utf8.ValidString(line):
			diagnostics.Errorf(diag.InvalidMeta, m.span(i, line, 0, len(line)), "this line is not UTF-8 text").Hintf("save the file as UTF-8")
			return nil
		case text == "":
			blockEnded = last != nil
		case line[0] == '#':
		case last != nil && !blockEnded && (line[0] == ' ' || line[0] == '\t'):
			last.parts = append(last.parts, text)
		case !hasColon || strings.TrimSpace(key) == "":
			diagnostics.Errorf(diag.InvalidMeta, m.span(i, line, 0, len(line)), `a line of %s must be "Name: value"`, metadataFile).
				Hintf("to continue the value above, start the line with a space")
			return nil
		default:
			if blockEnded {
				m.blocks, blockEnded = append(m.blocks, nil), false
			}
			last = &metaField{
				key: strings.TrimSpace(key), parts: []string{strings.TrimSpace(rest)}, keyAt: m.span(i, line, 0, len(key)),
				valueAt: m.span(i, line, len(line)-len(strings.TrimLeft(rest, " \t")), len(strings.TrimRight(line, " \t"))),
			}
			if !m.add(last, diagnostics) {
				return nil
			}
		}
	}
	m.checkVersions(diagnostics)
	return m
}

// span locates the bytes of a line from one offset to another.
func (m *meta) span(index int, line string, from, to int) *modelv1.Range {
	column := func(offset int) uint32 { return uint32(utf8.RuneCountInString(line[:offset]) + 1) }
	return &modelv1.Range{File: m.path, Line: uint32(index + 1), Column: column(from), EndLine: uint32(index + 1), EndColumn: column(max(from, to))}
}

// add reports whether reading can go on.
func (m *meta) add(field *metaField, diagnostics *diag.List) bool {
	keys := []string{metaVersionKey, csarVersionKey, creatorKey, entryKey, othersKey}
	i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, field.key) })
	block := len(m.blocks) - 1
	if i < 0 {
		m.blocks[block] = append(m.blocks[block], field)
		return true
	}
	key := keys[i]
	if first := m.standard[key]; first != nil {
		diagnostics.Errorf(diag.InvalidMeta, field.keyAt, "%s is given twice", key).Relatedf(first.keyAt, "it is first given here")
		return false
	}
	if field.key != key {
		diagnostics.Warnf(diag.Nonstandard, field.keyAt, "the standard spells %q as %q", field.key, key)
	}
	if block > 0 {
		diagnostics.Warnf(diag.Nonstandard, field.keyAt, "%s belongs in the first block, before any empty line", key)
	}
	m.standard[key] = field
	return true
}

func (m *meta) checkVersions(diagnostics *diag.List) {
	m.checkVersion(csarVersionKey, []string{"1.0", "1.1", "2.0"}, diagnostics)
	m.checkVersion(metaVersionKey, []string{"1.0", "1.1"}, diagnostics)
	required := []string{csarVersionKey, creatorKey}
	if strings.HasPrefix(m.standard[csarVersionKey].value(), "1.") {
		required = append(required, metaVersionKey)
	}
	if missing := slices.DeleteFunc(required, func(key string) bool { return m.standard[key] != nil }); len(missing) > 0 {
		diagnostics.Warnf(diag.Nonstandard, m.start(), "%s should give %s", metadataFile, strings.Join(missing, " and "))
	}
}

func (m *meta) checkVersion(key string, known []string, diagnostics *diag.List) {
	field := m.standard[key]
	switch version := strings.Trim(field.value(), `"`); {
	case field == nil || slices.Contains(known, version):
	case metaVersionPattern().MatchString(version):
		diagnostics.Warnf(diag.Nonstandard, field.valueAt, "no standard has %s %s; the versions are %s", key, version, strings.Join(known, ", "))
	default:
		diagnostics.Errorf(diag.InvalidMeta, field.valueAt, "%s must be a version, such as %s", key, known[len(known)-1])
	}
}

func (m *meta) start() *modelv1.Range { return &modelv1.Range{File: m.path, Line: 1, Column: 1} }

// others returns the names in Other-Definitions, where one with a space is quoted.
func (m *meta) others() []string {
	names := listedFilePattern().FindAllString(m.standard[othersKey].value(), MaxFiles)
	for i, name := range names {
		names[i] = strings.Trim(name, `"`)
	}
	return names
}

// format writes the file as the standard has it, for a package with this entry.
func (m *meta) format(entry string, tosca2 bool) []byte {
	var text strings.Builder
	write := func(key, value string) { text.WriteString(key + ": " + value + "\n") }
	if tosca2 {
		write(csarVersionKey, "2.0")
	} else {
		write(metaVersionKey, cmp.Or(m.standard[metaVersionKey].value(), "1.1"))
		write(csarVersionKey, "1.1")
	}
	write(creatorKey, cmp.Or(m.standard[creatorKey].value(), "Tutti"))
	write(entryKey, entry)
	if others := m.standard[othersKey].value(); others != "" {
		write(othersKey, others)
	}
	for i, block := range m.blocks {
		if i > 0 && len(block) > 0 {
			text.WriteString("\n")
		}
		for _, field := range block {
			write(field.key, field.value())
		}
	}
	return []byte(text.String())
}
