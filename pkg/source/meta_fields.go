package source

import (
	"cmp"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Field is a "Name: value" line of a package's metadata.
type Field struct {
	Key, Value string
	At         *modelv1.Range
}

// MetaFields returns, in order, the lines of TOSCA.meta that TOSCA leaves to other standards.
func (s *Source) MetaFields() []Field {
	if s.meta == nil {
		return nil
	}
	var fields []Field
	for _, block := range s.meta.blocks {
		for _, field := range block {
			fields = append(fields, Field{field.key, field.value(), field.valueAt})
		}
	}
	return fields
}

// PackedMeta returns the TOSCA.meta of the CSAR that [Source.WriteCSAR] makes of a package.
func (s *Source) PackedMeta(pkg *modelv1.Package) (*modelv1.File, error) {
	entry, err := s.readText(s.Entry)
	if err != nil {
		return nil, err
	}
	return InlineFile(metadataPath, cmp.Or(s.meta, &meta{}).format(pkg.GetEntry(), toscaVersion(entry) == "tosca_2_0")), nil
}

// IsMetaFile reports whether a path is one at which TOSCA.meta is looked for.
func IsMetaFile(path string) bool {
	return strings.EqualFold(path, metadataPath) || strings.EqualFold(path, metadataFile)
}
