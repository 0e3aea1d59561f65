package value_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

var (
	secret  = value.MarkSensitive(value.Text("hunter2"))
	address = value.Ref(&modelv1.Reference{Owner: "db_0", Name: "address"})
	sizes   = &modelv1.Units{Relaxed: true, Multipliers: map[string]float64{"B": 1, "MB": 1e6, "GB": 1e9, "GiB": 1 << 30}}
)

func TestPrinting(t *testing.T) {
	typed := value.Float(1.1)
	typed.Literal = "1.10"
	for _, test := range []struct {
		v                       *modelv1.Value
		script, message, asJSON string
	}{
		{nil, "", "null", "null"},
		{value.Float(2), "2.0", "2.0", "2.0"},
		{value.Float(math.Inf(-1)), "-.inf", "-.inf", `"-.inf"`},
		{typed, "1.10", "1.10", "1.1"},
		{value.Bytes([]byte("hi")), "aGk=", "aGk=", `"aGk="`},
		{value.Text("a\x1b\"\n"), "a\x1b\"\n", `"a\x1b\"\n"`, `"a\u001b\"\n"`},
		{value.Map(&modelv1.Entry{Key: value.Int(80), Value: value.List(value.Bool(true), nil)}), `{"80":[true,null]}`, `{"80":[true,null]}`, `{"80":[true,null]}`},
		{value.List(secret), `["hunter2"]`, "(sensitive)", `["hunter2"]`},
		{value.Redact(secret), "", "(sensitive)", `"(sensitive)"`},
		{address, `{"$get_attribute":["db_0","address"]}`, "(known at run time)", `{"$get_attribute":["db_0","address"]}`},
	} {
		got := []string{value.String(test.v), value.Describe(test.v), string(value.AppendJSON(nil, test.v))}
		if want := []string{test.script, test.message, test.asJSON}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got, want := value.Describe(value.Text(strings.Repeat("é", 99))), `"`+strings.Repeat("é", 60)+`..."`; got != want {
		t.Errorf("a long string is described as %s", got)
	}
}

func TestRedactReachesEveryPart(t *testing.T) {
	v := value.Map(
		value.Entry("user", value.Text("ann")),
		value.Entry("url", value.Call("concat", secret, value.Ref(&modelv1.Reference{Owner: "a", Name: "b", Path: []*modelv1.Value{secret}}))),
		&modelv1.Entry{Key: secret, Value: value.Int(1)},
	)
	const want = `{"user":"ann","url":{"$concat":["(sensitive)",{"$get_attribute":["a","b","(sensitive)"]}]},"(sensitive)":1}`
	if got := value.String(value.Redact(v)); got != want {
		t.Errorf("got %s", got)
	}
	if strings.Count(value.String(v), "hunter2") != 3 {
		t.Error("the original was changed")
	}
}

func TestReferences(t *testing.T) {
	port := value.Ref(&modelv1.Reference{Name: "port"})
	v := value.List(value.Call("concat", address, value.Text(":")), value.Map(value.Entry("port", port)))
	if got := slices.Collect(value.References(v)); !slices.Equal(got, []*modelv1.Reference{address.GetReference(), port.GetReference()}) {
		t.Errorf("got %v", got)
	}
	if value.Known(v) || !value.Known(value.List(secret)) {
		t.Error("Known does not follow the stubs")
	}
}

func TestDescend(t *testing.T) {
	v := value.MarkSensitive(value.Map(value.Entry("80", value.List(value.Text("a"), value.Text("b")))))
	got, err := value.Descend(v, []*modelv1.Value{value.Int(80), value.Int(1)})
	if err != nil || got.GetText() != "b" || !got.GetSensitive() {
		t.Errorf("got %v, %v; want a sensitive b", got, err)
	}
	if !value.Lookup(v, "80").GetSensitive() || value.Lookup(v, "81") != nil {
		t.Error("Lookup lost the mark, or found what is not there")
	}
	for want, path := range map[string][]*modelv1.Value{
		"the map has no key (sensitive)":            {secret},
		"the list has no index -1: its length is 2": {value.Text("80"), value.Int(-1)},
		`a list's index is an integer, not "x"`:     {value.Text("80"), value.Text("x")},
		"a string has no entry 0":                   {value.Text("80"), value.Int(0), value.Int(0)},
	} {
		if _, err := value.Descend(v, path); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestVersionOrder(t *testing.T) {
	parse := func(text string) *modelv1.Value {
		v, err := value.ParseVersion(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return value.Version(v)
	}
	ascending := []string{"1", "1.2", "1.9.9", "1.10.0.beta-2", "1.10.0.beta-10", "1.10", "14.04"}
	for i := range len(ascending) - 1 {
		if order, ok := value.Compare(parse(ascending[i]), parse(ascending[i+1])); !ok || order >= 0 {
			t.Errorf("%s is not before %s", ascending[i], ascending[i+1])
		}
	}
	if _, ok := value.Compare(parse("1.0.0.a"), parse("1.0.0.b")); ok {
		t.Error("two branches have an order")
	}
	for _, text := range []string{"", "v1.0", "1.", "1.0-3", "1.0.beta", "1.99999999999999999999"} {
		if _, err := value.ParseVersion(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestParseTimestamp(t *testing.T) {
	for text, want := range map[string]string{
		"2001-12-14":                   "2001-12-14T00:00:00Z",
		"2001-12-14t21:59:43.10-05:00": "2001-12-15T02:59:43.1Z",
		"2001-2-4 1:59:43 +5":          "2001-02-03T20:59:43Z",
		"1990-12-31T23:59:60Z":         "1991-01-01T00:00:00Z",
		"2023-02-29":                   "",
		"2023-01-01T25:00:00Z":         "",
		"yesterday":                    "",
	} {
		got := ""
		if parsed, err := value.ParseTimestamp(text); err == nil {
			got = time.Unix(parsed.GetUnixSeconds(), int64(parsed.GetNanos())).UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestParseScalar(t *testing.T) {
	exact := &modelv1.Units{Integral: true, Multipliers: sizes.GetMultipliers()}
	rates := &modelv1.Units{Relaxed: true, Multipliers: map[string]float64{"bps": 1, "Bps": 8}}
	for _, test := range []struct {
		text  string
		units *modelv1.Units
		want  string
	}{
		{"2gib", sizes, "2.147483648e+09"},
		{"1.5e3  MB", sizes, "1.5e+09"},
		{"2 Bps", rates, "16"},
		{"2 BPS", rates, "letter case tells these units apart: bps, Bps"},
		{"2", sizes, "write a number and one of the units B, MB, GB, GiB"},
		{"1e308 GB", sizes, "the amount is too large"},
		{"2 gb", exact, "the unit must be one of B, MB, GB, GiB"},
		{"2GB", exact, "put a space between the number and its unit"},
		{"2.5 GB", exact, "the amount must be an integer"},
	} {
		scalar, err := value.ParseScalar(test.text, "size", test.units)
		got := fmt.Sprint(scalar.GetMagnitude())
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.text, got, test.want)
		}
	}
}

func TestMagnitudeDoesNotDependOnTheUnit(t *testing.T) {
	for n := range 5000 {
		large, _ := value.ParseScalar(fmt.Sprintf("%d.%03d GB", n/1000, n%1000), "size", sizes)
		small, _ := value.ParseScalar(fmt.Sprintf("%d MB", n), "size", sizes)
		if small == nil || !value.Equal(value.Scalar(large), value.Scalar(small)) {
			t.Fatalf("%v differs from %v", large, small)
		}
	}
}

func TestIntegersCompareExactlyWithFloats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		i := rapid.Int64().Draw(t, "i")
		f := rapid.OneOf(rapid.Float64(), rapid.Just(float64(i)), rapid.Just(float64(i)+0.5), rapid.Just(math.Inf(1))).Draw(t, "f")
		want := new(big.Float).SetInt64(i).Cmp(big.NewFloat(f))
		if got, ok := value.Compare(value.Int(i), value.Float(f)); !ok || got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

// values draws from few enough values that two are often equal.
func values(depth int) *rapid.Generator[*modelv1.Value] {
	single := rapid.SampledFrom([]*modelv1.Value{
		value.Null(), value.Bool(true), value.Int(1), value.Float(1), value.Float(math.NaN()), value.Text("1"), value.Text("true"), address,
	})
	if depth == 0 {
		return single
	}
	parts := rapid.SliceOfN(values(depth-1), 0, 2)
	return rapid.OneOf(single,
		rapid.Map(parts, func(items []*modelv1.Value) *modelv1.Value { return value.List(items...) }),
		rapid.Map(values(depth-1), func(v *modelv1.Value) *modelv1.Value { return value.Map(value.Entry("k", v)) }),
	)
}

func TestKeyAgreesWithEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := values(2).Draw(t, "a"), values(2).Draw(t, "b")
		if !value.Equal(a, a) || value.Equal(a, b) != (value.Key(a) == value.Key(b)) {
			t.Fatalf("Equal disagrees with the keys %s and %s", value.Key(a), value.Key(b))
		}
	})
	x, y := value.Entry("x", value.Int(1)), value.Entry("y", value.Int(2))
	if !value.Equal(value.Map(x, y), value.Map(y, x)) {
		t.Error("the order of a map counts")
	}
}

func TestJSONReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		var read []any
		err := json.Unmarshal(value.AppendJSON(nil, value.List(value.Text(text), values(2).Draw(t, "v"))), &read)
		if err != nil || read[0] != text {
			t.Fatalf("got %q, %v", read, err)
		}
	})
}
