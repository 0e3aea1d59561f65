package export_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/durationpb"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func node(id string) *modelv1.Node {
	return &modelv1.Node{
		Id: id, Range: &modelv1.Range{File: "a.yaml", Line: 1},
		Properties: map[string]*modelv1.Value{
			"zones": value.List(value.List(value.Int(1), value.Text("no")), value.Map(), value.Null()),
			"login": value.Map(&modelv1.Entry{Key: value.Text("token"), Value: value.MarkSensitive(value.Text("hunter2"))}),
			"users": value.Map(&modelv1.Entry{Key: value.MarkSensitive(value.Text("hunter2")), Value: value.Int(1)}),
			"url":   value.Call("concat", value.Text("a"), value.MarkSensitive(value.Text("hunter2"))),
		},
		Interfaces: map[string]*modelv1.Interface{"Standard": {Operations: map[string]*modelv1.Operation{
			"create": {Implementation: &modelv1.Implementation{Timeout: durationpb.New(time.Minute)}},
		}}},
	}
}

func TestYAML(t *testing.T) {
	var got bytes.Buffer
	err := export.YAML(&got, &modelv1.Model{
		Types: &modelv1.Types{},
		Nodes: []*modelv1.Node{node("web_0")},
		Relationships: []*modelv1.Relationship{{StateWaits: &modelv1.StateWaits{
			Waits: []*modelv1.StateWait{{Node: modelv1.End_END_SOURCE, Reaches: modelv1.NodeState_NODE_STATE_CREATED}},
		}}},
		Outputs: map[string]*modelv1.Definition{"key": {Sensitive: true, Value: value.Text("hunter2")}},
	}, export.Options{})
	want := `nodes:
  - id: web_0
    index: 0
    properties:
      login:
        token: "(sensitive)"
      url: {"$concat":["a","(sensitive)"]}
      users:
        "(sensitive)": 1
      zones:
        - - 1
          - "no"
        - {}
        - null
    interfaces:
      Standard:
        operations:
          create:
            implementation:
              timeout: "1m0s"
relationships:
  - state_waits:
      waits:
        - node: source
          reaches: created
outputs:
  key:
    sensitive: true
    value: "(sensitive)"
types: {}
`
	if diff := cmp.Diff(want, got.String()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAnyTextReadsBack(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-z:# '"\-,]{0,6}`), rapid.StringN(150, 1200, -1),
		rapid.SampledFrom([]string{"null", "True", "1e3", "~", "<<", "2001-01-01", "\u0085", "\u2028", "\x7f"}))
	rapid.Check(t, func(t *rapid.T) {
		key, text := texts.Draw(t, "key"), texts.Draw(t, "text")
		model := &modelv1.Model{Inputs: map[string]*modelv1.Value{key: value.List(value.Text(text))}}
		want := map[string]any{"inputs": map[string]any{key: []any{text}}}
		var asJSON, asCompact, asYAML bytes.Buffer
		var fromJSON, fromCompact, fromYAML any
		if err := errors.Join(
			export.JSON(&asJSON, model, export.Options{}), json.Unmarshal(asJSON.Bytes(), &fromJSON),
			export.JSON(&asCompact, model, export.Options{Compact: true}), json.Unmarshal(asCompact.Bytes(), &fromCompact),
			export.YAML(&asYAML, model, export.Options{}), yaml.Unmarshal(asYAML.Bytes(), &fromYAML),
		); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]any{want, want, want}, []any{fromJSON, fromCompact, fromYAML}); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestRedactedKeepsNoSecret(t *testing.T) {
	model := &modelv1.Model{
		Nodes:   []*modelv1.Node{node("web_0")},
		Outputs: map[string]*modelv1.Definition{"key": {Sensitive: true, Value: value.Text("hunter2")}},
	}
	if redacted := export.Redacted(model).String(); strings.Contains(redacted, "hunter2") || !strings.Contains(redacted, "token") {
		t.Errorf("the copy is %s", redacted)
	}
	if count := strings.Count(model.String(), "hunter2"); count != 4 {
		t.Errorf("the original has %d of its 4 secrets", count)
	}
}

func BenchmarkJSON(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		model := &modelv1.Model{}
		for i := range size {
			model.Nodes = append(model.Nodes, node(fmt.Sprint("web_", i)))
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if err := export.JSON(io.Discard, model, export.Options{Compact: true}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
