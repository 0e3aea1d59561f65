package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/value/valuetest"
)

type fields = map[string]*modelv1.Definition

// of reads "integer", "list integer" or, with the key's type last, "map string integer".
func of(types string, validations ...*modelv1.Value) *modelv1.Schema {
	names := strings.Fields(types)
	s := &modelv1.Schema{Type: names[0], Validations: validations}
	if len(names) > 1 {
		s.Entry = of(names[1])
	}
	if len(names) > 2 {
		s.Key = of(names[2])
	}
	return s
}

func newChecker(mode schema.Mode) *schema.Checker {
	units := &modelv1.Units{Relaxed: true, Multipliers: map[string]float64{"MB": 1e6, "GB": 1e9}}
	return &schema.Checker{Mode: mode, Diagnostics: &diag.List{}, Types: &modelv1.Types{Data: map[string]*modelv1.Type{
		"size":  {Units: units},
		"Disk":  {Units: units, Ancestors: []string{"size"}},
		"Port":  {Schema: of("integer", value.Call("in_range", value.Call("value"), value.List(value.Int(1), value.Int(65535))))},
		"Ports": {Schema: of("list Port")},
		"Credential": {Properties: fields{
			"user":  {Schema: of("string")},
			"token": {Schema: of("string"), Required: true, Sensitive: true},
		}},
		"Peer": {Properties: fields{
			"host":     {Schema: of("string"), Required: true},
			"port":     {Schema: of("Port"), Required: true, Default: value.Int(80)},
			"protocol": {Schema: of("string"), Value: value.Text("tcp")},
		}},
		"Tree":    {Properties: fields{"children": {Schema: of("list Tree"), Default: value.List()}}},
		"KeyTree": {Ancestors: []string{"Tree"}, Properties: fields{"key": {Schema: of("string"), Sensitive: true}}},
		"Endless": {Properties: fields{"next": {Schema: of("Endless"), Default: value.Map()}}},
	}}}
}

func TestConform(t *testing.T) {
	const strict, lenient, convert = schema.Strict, schema.Lenient, schema.Convert
	for _, test := range []struct {
		mode              schema.Mode
		types, yaml, want string
	}{
		{strict, "string", `0777`, `1:1 type-mismatch: x is 0777, but must be a string; put it in quotes`},
		{lenient, "string", `0777`, "warning 1:1 value-converted: x is an integer, and is read as a string; put it in quotes\n\"0777\""},
		{convert, "list string", `[1.10, True]`, `["1.10","True"]`},
		{convert, "list integer", `["010", "0x10", " 7\n", 2.0]`, `[10,16,7,2]`},
		{convert, "integer", `1.9`, `1:1 type-mismatch: x is 1.9, but must be an integer`},
		{convert, "integer", `1_000`, `1:1 type-mismatch: x is "1_000", but must be an integer`},
		{strict, "float", `2`, `2.0`},
		{convert, "float", `infinity`, `1:1 type-mismatch: x is "infinity", but must be a float`},
		{strict, "boolean", `False`, `1:1 type-mismatch: x is False, but must be true or false; write it in lower case`},
		{convert, "list boolean", `[yes, "false"]`, `[true,false]`},
		{strict, "bytes", `aGk=`, `"aGk="`},
		{strict, "nil", `null`, `null`},
		{strict, "string", `null`, `1:1 type-mismatch: x is null, but must be a string`},
		{lenient, "string", `null`, `null`},
		{strict, "version", `1.10`, `1:1 type-mismatch: x is 1.10, but must be a version; put it in quotes`},
		{strict, "timestamp", `2001-12-14 21:59:43`, `1:1 type-mismatch: x is "2001-12-14 21:59:43", but must be a timestamp; write it as RFC 3339 does: 2024-03-09, or 2024-03-09T14:30:00Z`},
		{lenient, "list version", `[18.0, 1.10, 14.04, 1.2.3.rc-1]`, `["18.0","1.10","14.04","1.2.3.rc-1"]`},
		{strict, "version", `6`, `1:1 type-mismatch: x is 6, but must be a version; give the minor version too, as in 6.0`},
		{lenient, "version", `6`, "warning 1:1 value-converted: x is an integer, and is read as a version; give the minor version too, as in 6.0\n\"6\""},
		{strict, "timestamp", `2024-02-30`, `1:1 type-mismatch: x is "2024-02-30", but must be a timestamp; there is no such date or time`},
		{strict, "list Disk", `[4 GB]`, `["4 GB"]`},
		{lenient, "size", `4`, `1:1 type-mismatch: x is 4, but must be a size; write a number and one of the units MB, GB`},

		{strict, "list range", `[[1, 1], [0, UNBOUNDED]]`, `[[1,1],[0,"UNBOUNDED"]]`},
		{strict, "range", `[4, 1]`, `1:1 type-mismatch: x is [4,1], but the lower bound must come first`},
		{strict, "range", `[UNBOUNDED, 1]`, `1:2 type-mismatch: the lower bound of x is "UNBOUNDED", but must be an integer`},
		{strict, "Ports", `[80, 0, a]`, "1:6 validation-failed: item 2 of x is 0, but must be between 1 and 65535\n" +
			`1:9 type-mismatch: item 3 of x is "a", but must be an integer`},
		{strict, "Ports", `[80, $later]`, `[80,{"$get_attribute":["db","later"]}]`},
		{strict, "map Port string", `{web: 0}`, `1:7 validation-failed: entry "web" of x is 0, but must be between 1 and 65535`},
		{strict, "map string Port", `{0: a}`, `1:2 validation-failed: a key of x is 0, but must be between 1 and 65535`},
		{strict, "map string size", `{0.1 GB: a, 100 MB: b}`, `1:13 duplicate-key: x has the key 100 MB twice`},

		{strict, "Peer", `{host: a}`, `{"host":"a","port":80,"protocol":"tcp"}`},
		{lenient, "Peer", `{port: null, host: a}`, `{"port":80,"host":"a","protocol":"tcp"}`},
		{strict, "list Peer", `[{hosts: a}]`, `1:3 unknown-field: item 1 of x has the unknown field "hosts"; did you mean "host"?`},
		{strict, "Peer", `{host: a, protocol: udp}`, `1:21 fixed-value: field "protocol" of x is "udp", but is fixed at "tcp"`},
		{strict, "Tree", `{children: [{}]}`, `{"children":[{"children":[]}]}`},
		{convert, "Tree", `{key: k}`, `{"key":"(sensitive)","children":[]}`},
		{strict, "Endless", `{}`, `1:1 recursive-default: the default of field "next" of field "next" of x contains itself, and so has no end`},

		{strict, "Credential", `{user: ann, token: hunter2}`, `{"user":"ann","token":"(sensitive)"}`},
		{strict, "Credential", `ann:hunter2`, `1:1 type-mismatch: x is (sensitive), but must be a map of the fields of Credential [withheld]`},
		{strict, "Credential", `{user: [], token: hunter2}`, `1:8 type-mismatch: field "user" of x is a list, but must be a string [withheld]`},
		{strict, "Credential", `{token: a, token:hunter2}`, `1:12 unknown-field: x has the unknown field (sensitive) [withheld]`},
		{strict, "map Port", `$secret: {hunter2: 0}`, `1:20 validation-failed: entry (sensitive) of x is (sensitive), but must be between 1 and 65535 [withheld]`},
	} {
		c, d := newChecker(test.mode), &modelv1.Definition{Schema: of(test.types)}
		result := c.Conform(valuetest.Read(t, test.yaml), d, "x")
		if got := valuetest.Outcome(result, c.Diagnostics); got != test.want {
			t.Errorf("%s as %s\n got %s\nwant %s", test.yaml, test.types, got, test.want)
		}
		if again := newChecker(test.mode); result != nil {
			if again.Conform(result, d, "x") != result || len(again.Diagnostics.All()) > 0 {
				t.Errorf("%s as %s: conforming again is not a no-op", test.yaml, test.types)
			}
		}
	}
}

func TestScriptsSeeOneSpellingOfABoolean(t *testing.T) {
	for _, mode := range []schema.Mode{schema.Lenient, schema.Convert} {
		c := newChecker(mode)
		v := c.Conform(valuetest.Read(t, "TRUE"), &modelv1.Definition{Schema: of("boolean")}, "x")
		if got := value.String(v) + valuetest.Findings(c.Diagnostics); got != "true" {
			t.Errorf("in mode %d, got %s", mode, got)
		}
	}
}

func TestReadText(t *testing.T) {
	for _, test := range []struct {
		types, clause string
		sensitive     bool
		text, want    string
	}{
		{types: "string", text: " [a] # b", want: `" [a] # b"`},
		{types: "version", text: "1.10", want: `"1.10"`},
		{types: "Peer", text: `{"host": 1, "port": "443"}`, want: `{"host":"1","port":443,"protocol":"tcp"}`},
		{types: "integer", text: "", want: `7:3 type-mismatch: input is "", but must be an integer`},
		{types: "Ports", text: "[1, 0]", want: `7:3 validation-failed: item 2 of input is 0, but must be between 1 and 65535`},
		{types: "list", text: "a,b", want: `7:3 type-mismatch: input is "a,b", but must be a list; write it in YAML or JSON, such as [a, b] or {key: value}`},
		{
			types: "list", sensitive: true, text: "[*hunter2",
			want: `7:3 type-mismatch: input is (sensitive), but must be a list; write it in YAML or JSON, such as [a, b] or {key: value} [withheld]`,
		},
		{
			types: "integer", clause: `$valid_values: [$value, [1, 2, 4, 8]]`, text: "3",
			want: `7:3 validation-failed: input is 3, but must be one of 1, 2, 4, 8 (1:1 required here)`,
		},
		{
			types: "string", clause: `$equal: [$value, hunter2]`, sensitive: true, text: "hunter3",
			want: `7:3 validation-failed: input is (sensitive), but must be one of the allowed values (1:1 required here) [withheld]`,
		},
		{
			types: "map", clause: `$less_than: [$value: [low], $value: [high]]`, text: "{low: 2, high: 1}",
			want: `7:3 validation-failed: input is {"low":2,"high":1}, but must pass its validation (1:1 required here)`,
		},
	} {
		c := newChecker(schema.Strict)
		d := &modelv1.Definition{Range: &modelv1.Range{Line: 7, Column: 3}, Schema: of(test.types), Sensitive: test.sensitive}
		if test.clause != "" {
			d.Schema = of(test.types, valuetest.Read(t, test.clause))
		}
		if got := valuetest.Outcome(c.ReadText(test.text, d, "input"), c.Diagnostics); got != test.want || c.Mode != schema.Strict {
			t.Errorf("%q as %s\n got %s\nwant %s", test.text, test.types, got, test.want)
		}
	}
}

func TestClause(t *testing.T) {
	for _, test := range [][3]string{
		{"version", `$not: [$valid_values: [$value, ["1.10"]]]`, `{"$not":[{"$valid_values":[{"$value":[]},["1.10"]]}]}`},
		{"Port", `$greater_than: [$value, 0]`, `{"$greater_than":[{"$value":[]},0]}`},
		{"size", `$in_range: [$value, [1 GB, UNBOUNDED]]`, `{"$in_range":[{"$value":[]},["1 GB","UNBOUNDED"]]}`},
		{"range", `$in_range: [$value, [1, 9]]`, `{"$in_range":[{"$value":[]},[1,9]]}`},
		{"size", `$in_range: [$value, [1 GB, 2 MB]]`, `1:21 type-mismatch: the operand of in_range is ["1 GB","2 MB"], but the lower bound must come first`},
		{"integer", `$in_range: [$value, 1]`, `1:21 type-mismatch: the operand of in_range is 1, but must be a range, such as [1, 4] or [1, UNBOUNDED]`},
		{"integer", `$valid_values: [$value, [1, a]]`, `1:29 type-mismatch: an operand of valid_values is "a", but must be an integer`},
		{"string", `$equal: [$length: [$value], a]`, `1:29 type-mismatch: the operand of equal is "a", but must be an integer`},
		{"integer", `$equal: [$length: [$value], 1]`, `1:10 invalid-validation: length does not apply to a value of type integer`},
		{"boolean", `$less_than: [$value, true]`, `1:1 invalid-validation: less_than does not apply to a value of type boolean`},
		{"string", `$pattern: [$value, "["]`, `1:1 invalid-argument: pattern: cannot read "[": missing closing ]`},
		{"string", `$get_input: [a]`, `{"$get_input":["a"]}`},
	} {
		c := newChecker(schema.Strict)
		if got := valuetest.Outcome(c.Clause(valuetest.Read(t, test[1]), of(test[0])), c.Diagnostics); got != test[2] {
			t.Errorf("%s on %s\n got %s\nwant %s", test[1], test[0], got, test[2])
		}
	}
}

func TestScalarsOfDerivedTypesCompare(t *testing.T) {
	c := newChecker(schema.Strict)
	disk := c.ReadText("0.1 GB", &modelv1.Definition{Schema: of("Disk")}, "x")
	size := c.ReadText("100 MB", &modelv1.Definition{Schema: of("size")}, "x")
	if disk == nil || !value.Equal(disk, size) {
		t.Errorf("%v differs from %v", disk, size)
	}
}

func TestDefaultsThatMultiplyStopAtTheLimit(t *testing.T) {
	c := newChecker(schema.Strict)
	c.Types.Data["T64"] = &modelv1.Type{}
	for i := range 64 {
		next := of(fmt.Sprint("T", i+1))
		c.Types.Data[fmt.Sprint("T", i)] = &modelv1.Type{Properties: fields{
			"a": {Schema: next, Default: value.Map()},
			"b": {Schema: next, Default: value.Map()},
		}}
	}
	result := c.Conform(value.Map(), &modelv1.Definition{Schema: of("T0")}, "x")
	if all := c.Diagnostics.All(); result != nil || len(all) != 1 || all[0].GetCode() != string(diag.LimitExceeded) {
		t.Errorf("got %s", valuetest.Findings(c.Diagnostics))
	}
}

func TestSensitiveName(t *testing.T) {
	for name, want := range map[string]bool{"db_root_pwd": true, "adminPassword": true, "ssh-private-key": true, "public_key": false, "port": false} {
		if schema.SensitiveName(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func BenchmarkConform(b *testing.B) {
	for _, test := range [][2]string{{"string", `a`}, {"Port", `80`}, {"size", `4 GB`}, {"Peer", `{host: a}`}} {
		b.Run(test[0], func(b *testing.B) {
			c, v, d := newChecker(schema.Lenient), valuetest.Read(b, test[1]), &modelv1.Definition{Schema: of(test[0])}
			b.ReportAllocs()
			for b.Loop() {
				c.Conform(v, d, "x")
			}
		})
	}
}
