package parser_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func utf16(text string) string {
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return saved
}

func TestSecretLineIsHiddenHoweverSaved(t *testing.T) {
	for _, saved := range []string{utf16("a: 1\r\npassword: x: y\r\n"), "a: 1\rpassword: x: y\r"} {
		found := parse(saved).Diagnostics
		if len(found) != 1 || found[0].GetRange().GetLine() != 2 || !found[0].GetSensitive() {
			t.Errorf("%q: %v", saved, found)
		}
	}
}

func TestProfileIsFoundHoweverSaved(t *testing.T) {
	const version = "tosca_definitions_version: tosca_2_0\n"
	const profile = version + "profile: mine\nnode_types: {T: {}}\n"
	for _, saved := range []string{utf16(profile), strings.ReplaceAll(profile, "\n", "\r")} {
		result := parseFiles(map[string]string{
			"main.yaml": version + "imports: [profile: mine]\nservice_template: {node_templates: {a: {type: T}}}\n", "p.yaml": saved,
		})
		if nodes := result.Template.GetNodes(); len(nodes) != 1 || nodes[0].GetType() != "T@mine" {
			t.Errorf("%q: %v", saved, result.Diagnostics)
		}
	}
}
