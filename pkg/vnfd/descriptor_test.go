package vnfd_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/vnfd"
)

// sizingTypes has ETSI's names and nothing else of theirs, in a namespace. The templates use what derives from them.
const sizingTypes = `tosca_definitions_version: tosca_simple_yaml_1_3
namespace: urn:example:nfv
dsl_definitions:
  text: &text { type: string, default: unset }
  map: &map { type: map, required: false }
node_types:
  tosca.nodes.nfv.VNF:
    properties: { descriptor_id: *text, descriptor_version: *text, provider: *text, product_name: *text, software_version: *text, flavour_id: *text }
  tosca.nodes.nfv.Vdu.Compute: { properties: { vdu_profile: *map } }
  Shop: { derived_from: tosca.nodes.nfv.VNF }
  Unit: { derived_from: tosca.nodes.nfv.Vdu.Compute }
policy_types:
  tosca.policies.nfv.ScalingAspects: { properties: { aspects: *map } }
  tosca.policies.nfv.InstantiationLevels: { properties: { levels: *map, default_level: { type: string, required: false } } }
  tosca.policies.nfv.VduInitialDelta: { properties: { initial_delta: *map } }
  tosca.policies.nfv.VduScalingAspectDeltas: { properties: { aspect: *text, deltas: *map } }
  tosca.policies.nfv.VduInstantiationLevels: { properties: { levels: *map } }
  Deltas: { derived_from: tosca.policies.nfv.VduScalingAspectDeltas }
`

const shopTop = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml, big.yaml, tiny.yaml]
topology_template:
  node_templates:
    shop:
      type: Shop
      properties: { descriptor_id: id, descriptor_version: "1", provider: us, product_name: shop, software_version: "2" }
`

const shopTiny = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]
topology_template:
  substitution_mappings:
    node_type: Shop
    substitution_filter: { properties: [flavour_id: { equal: tiny }] }
  node_templates:
    all: { type: Unit, properties: { vdu_profile: { min_number_of_instances: 2, max_number_of_instances: 3 } } }
`

const shopBig = `tosca_definitions_version: tosca_simple_yaml_1_2
imports: [types.yaml]
topology_template:
  inputs: { n: { type: integer, default: 1 } }
  substitution_mappings: { node_type: Shop, properties: { flavour_id: big } }
  node_templates:
    web: { type: Unit, properties: { vdu_profile: { min_number_of_instances: 1, max_number_of_instances: 12 } } }
    db: { type: Unit, properties: { vdu_profile: { min_number_of_instances: 0, max_number_of_instances: 4 } } }
  policies:
    - stated:
        type: tosca.policies.nfv.VduInstantiationLevels
        properties: { levels: { busy: { number_of_instances: 2 } } }
        targets: [db]
    - aspects:
        type: tosca.policies.nfv.ScalingAspects
        properties: { aspects: { front: { max_scale_level: 4, step_deltas: [pair] }, back: { max_scale_level: 3, step_deltas: [s, m, l] } } }
    - levels:
        type: tosca.policies.nfv.InstantiationLevels
        properties: { levels: { calm: {}, busy: { scale_info: { front: { scale_level: 2 }, back: { scale_level: 2 } } } }, default_level: calm }
    - first: { type: tosca.policies.nfv.VduInitialDelta, properties: { initial_delta: { number_of_instances: 2 } }, targets: [web] }
    - web_front: { type: Deltas, properties: { aspect: front, deltas: { pair: { number_of_instances: 2 } } }, targets: [web] }
    - web_back: { type: Deltas, properties: { aspect: back, deltas: { m: { number_of_instances: 1 }, l: { number_of_instances: 3 } } }, targets: [web] }
    - db_back: { type: Deltas, properties: { aspect: back, deltas: { s: { number_of_instances: 1 }, l: { number_of_instances: 2 } } }, targets: [db] }
`

// readShop reads the shop's VNFD, with each pair of texts replaced in its files.
func readShop(t *testing.T, entry string, edits ...string) (*vnfd.Descriptor, error) {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range map[string]string{"types.yaml": sizingTypes, "top.yaml": shopTop, "big.yaml": shopBig, "tiny.yaml": shopTiny} {
		files[name] = &fstest.MapFile{Data: []byte(strings.NewReplacer(edits...).Replace(text))}
	}
	result := parser.Parse(files, entry, parser.Options{})
	if result.Template == nil {
		t.Fatal(result.Diagnostics)
	}
	return vnfd.Read(result.Template)
}

func shopFlavour(t *testing.T, id string, edits ...string) *vnfd.Flavour {
	t.Helper()
	d, err := readShop(t, "top.yaml", edits...)
	if err != nil {
		t.Fatal(err)
	}
	f, err := d.Flavour(id)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func sizeOf(shape *modelv1.VnfShape, err error) string {
	if errors.Is(err, fault.ErrInvalid) {
		return err.Error()
	}
	return strings.ReplaceAll(fmt.Sprintf("%s %v %v", shape.GetFlavour(), shape.GetLevels(), shape.GetCounts()), "map", "")
}

func TestReadFindsProductAndFlavours(t *testing.T) {
	d, err := readShop(t, "top.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if p := d.Product; p.GetVnfdId()+p.GetVnfdVersion()+p.GetProvider()+p.GetName()+p.GetSoftwareVersion() != "id1usshop2" {
		t.Errorf("the product is %v", p)
	}
	if _, err := d.Flavour("huge"); !errors.Is(err, fault.ErrInvalid) || !strings.HasSuffix(err.Error(), "it has: big, tiny") {
		t.Errorf("an unknown flavour gives %v", err)
	}
	if got := fmt.Sprint(d.Flavours["big"].MaxLevels()); got != "map[back:3 front:4]" {
		t.Errorf("the highest levels are %s", got)
	}
}

func TestReadTakesASingleFile(t *testing.T) {
	d, err := readShop(t, "tiny.yaml", "    all:", "    shop: { type: Shop, properties: { flavour_id: only } }\n    all:",
		"    substitution_filter: { properties: [flavour_id: { equal: tiny }] }\n", "")
	if err != nil {
		t.Fatal(err)
	}
	if got := sizeOf(d.Flavours["only"].AtLevel("")); got != "only [] [all:2]" {
		t.Error(got)
	}
}

func TestAtLevel(t *testing.T) {
	big := shopFlavour(t, "big")
	for _, c := range [][2]string{
		{sizeOf(big.AtLevel("")), "big [back:0 front:0] [db:0 web:2]"},
		{sizeOf(big.AtLevel("busy")), "big [back:2 front:2] [db:2 web:7]"},
		{sizeOf(big.AtLevel("wild")), `flavour "big" has no instantiation level "wild"; it has: busy, calm`},
		{sizeOf(shopFlavour(t, "tiny").AtLevel("")), "tiny [] [all:2]"},
		{sizeOf(shopFlavour(t, "big", ", default_level: calm", "").AtLevel("")), `flavour "big" has no default instantiation level; name one of: busy, calm`},
		{sizeOf(shopFlavour(t, "big", ", default_level: calm", "", "calm: {}, ", "").AtLevel("")), "big [back:2 front:2] [db:2 web:7]"},
		{sizeOf(shopFlavour(t, "big", ", step_deltas: [pair]", "").AtLevel("busy")), "big [back:2 front:2] [db:2 web:7]"},
		{sizeOf(shopFlavour(t, "big", "instances: 12", "instances: 6").AtLevel("busy")), `VDU "web" would have 7 instances, and its vdu_profile allows from 1 to 6`},
		{sizeOf(shopFlavour(t, "tiny", "instances: 2, max_number_of_instances: 3", "instances: 250001, max_number_of_instances: 250001").AtLevel("")), "the VNF would have more than 250000 VNFCs, which is the limit"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestScaled(t *testing.T) {
	big := shopFlavour(t, "big")
	from, err := big.AtLevel("busy")
	if err != nil {
		t.Fatal(err)
	}
	for want, levels := range map[string]map[string]uint32{
		"big [back:2 front:2] [db:2 web:7]":                                          nil,
		"big [back:2 front:4] [db:2 web:11]":                                         {"front": 4},
		"big [back:3 front:2] [db:4 web:10]":                                         {"back": 3},
		"big [back:0 front:1] [db:1 web:4]":                                          {"back": 0, "front": 1},
		`VDU "web" would have 14 instances, and its vdu_profile allows from 1 to 12`: {"back": 3, "front": 4},
		`aspect "front" has scale levels from 0 to 4, and not 5`:                     {"front": 5},
		`flavour "big" has no scaling aspect "side"; it has: back, front`:            {"side": 1},
	} {
		if got := sizeOf(big.Scaled(from, levels)); got != want {
			t.Errorf("%v: got %s, want %s", levels, got, want)
		}
	}
	if got := sizeOf(from, nil); got != "big [back:2 front:2] [db:2 web:7]" {
		t.Errorf("the original has become %s", got)
	}
}

func TestReadRefusesContradictions(t *testing.T) {
	for want, edit := range map[string][]string{
		"this is no VNFD":                                          {"      type: Shop\n      properties: {", "      type: tosca.nodes.Root\n      metadata: {"},
		"top.yaml:5: the VNFD has no flavour":                      {", big.yaml, tiny.yaml", ""},
		`a second flavour has the id "big"`:                        {"equal: tiny", "equal: big"},
		"this flavour has no id":                                   {", properties: { flavour_id: big }", ""},
		"at least 13 instances, and at most 12":                    {"min_number_of_instances: 1,", "min_number_of_instances: 13,"},
		"min_number_of_instances must be a constant":               {"min_number_of_instances: 1,", "min_number_of_instances: { get_input: n },"},
		`big.yaml:16: aspect "back" has 3 steps and 2 step_deltas`: {"[s, m, l]", "[s, m]"},
		`puts aspect "back" at 9`:                                  {"back: { scale_level: 2", "back: { scale_level: 9"},
		`no scaling aspect "rear"`:                                 {"aspect: back", "aspect: rear"},
		`no instantiation level "idle"`:                            {"default_level: calm", "default_level: idle"},
		`no instantiation level "bust"`:                            {"busy: { number", "bust: { number"},
		`name none of the deltas of VDU "web"`:                     {"[pair]", "[couple]"},
		"no step_deltas to choose by":                              {", step_deltas: [s, m, l]", ""},
		`VDU "web" has two numbers of instances for "l", 3 and 2`:  {"targets: [db] }", "targets: [web] }"},
		`policy "db_back" has no targets`:                          {", targets: [db] }", " }"},
	} {
		if _, err := readShop(t, "top.yaml", edit...); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
