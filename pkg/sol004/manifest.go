package sol004

import (
	"bytes"
	"io/fs"
	"path"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

const setsKey = "non_mano_artifact_sets"

// manifest is a .mf file.
type manifest struct {
	fields []source.Field
	// text is what comes before the signature, which is empty if there is none.
	text, signature []byte
	signatureAt     *modelv1.Range
}

// entry is what a manifest or TOSCA.meta says of one file.
type entry struct {
	file, algorithm, hash, signature, certificate source.Field
	set                                           string
}

// companion finds the manifest or the certificate: where TOSCA.meta says, or else
// at the top under the main file's name. The field is empty if there is none.
func companion(s *source.Source, kind, extension string) source.Field {
	for _, field := range s.MetaFields() {
		// The keys had no prefix before version 2.6.1.
		if strings.EqualFold(field.Key, "ETSI-Entry-"+kind) || strings.EqualFold(field.Key, "Entry-"+kind) {
			field.Value = locate(s.Files, field.Value)
			return field
		}
	}
	name := strings.TrimSuffix(path.Base(s.Entry), path.Ext(s.Entry)) + extension
	if _, err := fs.Stat(s.Files, name); err != nil {
		return source.Field{}
	}
	return source.Field{Value: name, At: &modelv1.Range{File: name}}
}

// locate returns a listed path as the package spells it.
func locate(files fs.FS, listed string) string {
	return source.Respell(files, path.Clean(strings.TrimLeft(strings.ReplaceAll(strings.Trim(listed, `"`), `\`, "/"), "/")))
}

func isURL(listed string) bool { return strings.Contains(listed, "://") }

func parseManifest(name string, data []byte, findings *diag.List) manifest {
	m := manifest{text: data}
	for _, begin := range []string{"-----BEGIN CMS-----", "-----BEGIN PKCS7-----"} {
		if i := bytes.Index(m.text, []byte(begin)); i >= 0 {
			m.text, m.signature = data[:i], data[i:]
			m.signatureAt = &modelv1.Range{File: name, Line: uint32(bytes.Count(m.text, []byte("\n")) + 1), Column: 1}
		}
	}
	for i, line := range textfile.Lines(m.text) {
		at := &modelv1.Range{File: name, Line: uint32(i + 1), Column: uint32(len(line)-len(strings.TrimLeft(line, " \t"))) + 1}
		key, value, found := strings.Cut(strings.TrimSpace(line), ":")
		switch {
		case strings.HasPrefix(key, "#"):
		case found || key == "":
			m.fields = append(m.fields, source.Field{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value), At: at})
		case at.GetColumn() > 1 && len(m.fields) > 0:
			m.fields[len(m.fields)-1].Value += key
		default:
			findings.Errorf(diag.InvalidManifest, at, `a line of the manifest must be "Name: value"`)
			return m
		}
	}
	return m
}

// entries groups fields by the file that they follow. A field without a key is an empty line.
func entries(fields []source.Field, findings *diag.List) []*entry {
	var all []*entry
	var inSets bool
	var set string
	last := &entry{}
	for _, field := range fields {
		key := strings.ToLower(field.Key)
		switch detail := last.detail(key); {
		case key == "source" || key == "name":
			last = &entry{file: field, set: set}
			all = append(all, last)
		case detail != nil && detail.Key != "":
			findings.Errorf(diag.InvalidManifest, field.At, "%s is given twice for one file", field.Key)
		case detail != nil:
			*detail, last.set = field, ""
		case key == setsKey || key == "metadata":
			inSets, set = key == setsKey, ""
		case inSets && field.Value == "":
			set = field.Key
		}
	}
	return all
}

func (e *entry) detail(key string) *source.Field {
	switch key {
	case "algorithm":
		return &e.algorithm
	case "hash":
		return &e.hash
	case "signature":
		return &e.signature
	case "certificate":
		return &e.certificate
	}
	return nil
}
