package sol004

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// WriteDigests has the manifest, if there is one, list the digest of each file of
// the CSAR that is about to be made of pkg. Its other lines stay, except its signature.
func WriteDigests(s *source.Source, pkg *modelv1.Package, findings *diag.List) error {
	name := companion(s, "Manifest", ".mf")
	index := slices.IndexFunc(pkg.GetFiles(), func(file *modelv1.File) bool { return file.GetPath() == name.Value })
	if index < 0 {
		if name.Key != "" {
			findings.Errorf(diag.InvalidManifest, name.At, "the package has no file %q", name.Value)
		}
		return nil
	}
	data, err := readWhole(s.Files, name.Value)
	if err != nil {
		return err
	}
	meta, err := s.PackedMeta(pkg)
	if err != nil {
		return err
	}
	m := parseManifest(name.Value, data, findings)
	if len(m.signature) > 0 {
		findings.Warnf(diag.Unsigned, m.signatureAt, "the manifest is written anew, without this signature").Hintf("sign the new CSAR")
	}
	text, listed := withoutDigests(s, m, findings)
	for _, file := range append([]*modelv1.File{meta}, pkg.GetFiles()...) {
		if path := file.GetPath(); path != name.Value && (file == meta || !source.IsMetaFile(path)) {
			sum, _ := digest.Hex(file.GetDigest())
			text = fmt.Appendf(text, "\nSource: %s\nAlgorithm: SHA-256\nHash: %s\n%s", path, sum, listed[path])
		}
	}
	pkg.Files[index] = source.InlineFile(name.Value, bytes.TrimLeft(text, "\n"))
	return nil
}

// withoutDigests takes the entries of the package's own files out of a manifest.
// It also returns the lines that name each file's signature.
func withoutDigests(s *source.Source, m manifest, findings *diag.List) (text []byte, signatures map[string]string) {
	dropped, signatures := map[uint32]bool{}, map[string]string{}
	for _, e := range entries(m.fields, findings) {
		if e.set != "" || isURL(e.file.Value) {
			continue
		}
		for _, field := range []source.Field{e.file, e.algorithm, e.hash, e.signature, e.certificate} {
			dropped[field.At.GetLine()] = true
		}
		for _, field := range []source.Field{e.signature, e.certificate} {
			if field.Key != "" {
				signatures[locate(s.Files, e.file.Value)] += field.Key + ": " + field.Value + "\n"
			}
		}
	}
	for i, line := range textfile.Lines(m.text) {
		if !dropped[uint32(i+1)] && (strings.TrimSpace(line) != "" || !bytes.HasSuffix(text, []byte("\n\n"))) {
			text = append(text, line+"\n"...)
		}
	}
	return append(bytes.TrimRight(text, "\n"), '\n'), signatures
}
