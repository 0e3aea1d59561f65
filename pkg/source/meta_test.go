package source

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// FuzzMeta holds that a refusal is explained, at a line of the file, and that
// what is accepted can be written and read back.
func FuzzMeta(f *testing.F) {
	for _, seed := range []string{
		"TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 1.1\nCreated-By: Ann\nEntry-Definitions: defs/a.yaml\n",
		"CSAR-Version: 2.0\r\ncreated-by: Zoë\r\nEntry-Definitions:\r\n a.yaml\r\nOther-Definitions: b.yaml\r\n  \"c d.yaml\"\r\n",
		"\ufeff# note\nEntry-Definitions: a.yaml\nVendor-Key: x: y\n\nName: image\nHash: 00\n\n\nName: other",
		"\xff\xfeA\x00:\x00 \x00b\x00\n\x00", "Entry-Definitions, a.yaml", "CSAR-Version: one\nCSAR-Version:",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var diagnostics diag.List
		m := parseMeta(metadataPath, data, &diagnostics)
		for _, d := range diagnostics.All() {
			at := d.GetRange()
			if _, err := proto.Marshal(d); err != nil || at.GetColumn() == 0 || int(at.GetLine()) > len(textfile.Lines(data)) {
				t.Fatalf("malformed diagnostic %v: %v", d, err)
			}
		}
		if diagnostics.Errors() > 0 {
			return
		}
		written := m.format("a.yaml", false)
		again := parseMeta(metadataPath, written, &diagnostics)
		if diagnostics.Errors() > 0 {
			t.Fatalf("%q is refused: %v", written, diagnostics.All())
		}
		if rewritten := again.format("a.yaml", false); !bytes.Equal(rewritten, written) || len(again.others()) != len(m.others()) {
			t.Fatalf("%q reads back as %q", written, rewritten)
		}
	})
}
