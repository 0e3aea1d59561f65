package namespace

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

func TestTypesDecodeAloneAsTheyDoTogether(t *testing.T) {
	for _, text := range []string{normative.Profile, normative.Examples, normative.Additions, normative.Docker, normative.Cloud} {
		var alone []*syntax.Type
		for _, indexed := range index(text) {
			decoded := indexed.decode()
			if (key{decoded.Kind, decoded.Name.Text}) != indexed.key {
				t.Errorf("%s %q is indexed as %v", decoded.Kind, decoded.Name.Text, indexed.key)
			}
			alone = append(alone, decoded)
		}
		if diff := cmp.Diff(decodeBuiltIn(text).Types, alone, protocmp.Transform()); diff != "" {
			t.Errorf("-together +alone:\n%s", diff)
		}
	}
}
