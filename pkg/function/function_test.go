package function_test

import (
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/value/valuetest"
)

// inputs answers get_input, and leaves references for later.
type inputs map[string]*modelv1.Value

func (in inputs) Query(_ *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	return in[arguments[0].GetText()]
}

func (inputs) Read(reference *modelv1.Value) *modelv1.Value { return reference }

func newEvaluator() *function.Evaluator {
	units := &modelv1.Units{Canonical: "B", Relaxed: true, Multipliers: map[string]float64{"B": 1, "MB": 1e6, "GB": 1e9}}
	return &function.Evaluator{
		Types:       &modelv1.Types{Data: map[string]*modelv1.Type{"size": {Units: units}}},
		Diagnostics: &diag.List{},
		Scope: inputs{
			"port":     value.Int(80),
			"password": value.MarkSensitive(value.Text("hunter2")),
			"memory":   value.Scalar(&modelv1.Scalar{Text: "4 GB", Type: "size", Magnitude: 4e9}),
			"os":       value.Version(&modelv1.Version{Text: "1.9", Major: 1, Minor: 9}),
		},
	}
}

func TestEvaluate(t *testing.T) {
	for _, test := range [][2]string{
		{`$concat: [v, 1.10, ":", $get_input: [port]]`, `"v1.10:80"`},
		{`$concat: [[a], [b, [c]]]`, `["a","b",["c"]]`},
		{`$concat: [a, null]`, "warning 1:1 null-argument: concat: argument 2 has no value, and counts as an empty string\n\"a\""},
		{`$concat: [a, [b]]`, `1:1 invalid-argument: concat: argument 2 is a list, but must be a string`},
		{`$join: [[a, 1], ", "]`, `"a, 1"`},
		{`$join: [[a, b]]`, `"ab"`},
		{`$token: ["http://host:80", ":/", 2]`, `"80"`},
		{`$token: ["a:b", ":", 2]`, `1:1 invalid-argument: token: "a:b" has no token at index 2, counted from 0`},
		{`$token: [a]`, `1:1 invalid-argument: token takes 3 arguments, not 1`},
		{`[$length: [héé], $length: [{a: 1}], $length: [null]]`, `[3,1,null]`},

		{`[$and: [true, true], $or: [false, false], $not: [false], $xor: [true, true]]`, `[true,false,true,false]`},
		{`$and: [true, 1]`, `1:1 invalid-argument: and: argument 2 is 1, but must be true or false`},
		{`[$equal: [2, 2.0], $equal: [9007199254740993, 9007199254740992.0], $equal: ["2", 2]]`, `[true,false,false]`},
		{`[$greater_than: [2, 2], $greater_or_equal: [2, 2], $less_than: [a, b], $less_or_equal: [null, 1]]`, `[false,true,true,false]`},
		{`[$less_than: [$get_input: [memory], 4096 MB], $equal: [4000mb, $get_input: [memory]]]`, `[true,true]`},
		{`$less_than: [$get_input: [os], 1.10]`, `true`},
		{`$equal: [$get_input: [memory], 4 GiG]`, `1:1 invalid-argument: equal: "4 GiG" is not a size: the unit must be one of B, MB, GB`},
		{`[$in_range: [4, [1, 4]], $in_range: [0, [1, UNBOUNDED]], $in_range: [9, [1, UNBOUNDED]]]`, `[true,false,true]`},
		{`[$in_range: [[2, 3], [1, 4]], $in_range: [[2, UNBOUNDED], [1, 4]]]`, `[true,false]`},
		{`[$valid_values: [$get_input: [memory], [1 GB, 4000 MB]], $valid_values: [3, [1, 2]]]`, `[true,false]`},
		{`[$pattern: [ab, "a|ab"], $pattern: [abc, b], $matches: [abc, b], $pattern: [ab, ".*?"]]`, `[true,false,true,true]`},
		{`$pattern: [a, "a)(b"]`, `1:1 invalid-argument: pattern: cannot read "a)(b": unexpected )`},
		{`$pattern: [a, "(?=a)"]`, `1:1 unsupported: pattern: cannot read "(?=a)": regular expressions use RE2 syntax, which has no lookaround or backreferences`},

		{`[$has_prefix: [abc, ab], $has_suffix: [[1, 12], [2]], $contains: [[1, 2, 3], [2, 3]], $contains: [[1, 2, 3], [1, 3]]]`, `[true,false,true,false]`},
		{`[$has_entry: [{a: 1}, 1], $has_key: [{a: 1}, b], $has_all_keys: [{a: 1}, [a, b]], $has_any_key: [{a: 1}, [a, b]]]`, `[true,false,false,true]`},
		{`[$has_all_entries: [[1, 2], [2, 1]], $has_any_entry: [[1, 2], [3]]]`, `[true,false]`},
		{`[$union: [[1, 2], [2.0, 3]], $intersection: [[1, 2, 2, 3], [3, 2]]]`, `[[1,2,3],[2,3]]`},
		{`[$sum: [1, 2, 3], $sum: [0.1, 0.2], $difference: [1, 3], $product: [2, 1.5], $quotient: [4, 2], $remainder: [-7, 2]]`, `[6,0.3,-2,3.0,2.0,-1]`},
		{`[$sum: [$get_input: [memory], 1 MB], $quotient: [$get_input: [memory], 8]]`, `["4001000000 B","500000000 B"]`},
		{`$sum: [1, $get_input: [memory]]`, `1:1 invalid-argument: sum: argument 2 is 4 GB, but must be a finite number`},
		{`$sum: [9223372036854775807, 1]`, `1:1 invalid-argument: sum: the result is out of range`},
		{`$remainder: [1, 0]`, `1:1 invalid-argument: remainder: cannot divide by zero`},
		{`[$round: [3.5], $round: [3.53], $floor: [-0.5], $ceil: [0.5]]`, `[3,4,-1,1]`},

		{`$concat: [$later, $sum: [1, 1]]`, `{"$concat":[{"$get_attribute":["db","later"]},2]}`},
		{`[$and: [$later, false], $or: [true, $quotient: [1, 0]]]`, `[false,true]`},
		{`$and: [true, $later]`, `{"$and":[true,{"$get_attribute":["db","later"]}]}`},

		{`{a: 1, b: {$length: [$concat: [x, $get_input: [password]]]}}`, `{"a":1,"b":"(sensitive)"}`},
		{`$join: [[a, $secret: b]]`, `"(sensitive)"`},
		{`$or: [$equal: [$get_input: [password], x], true]`, `"(sensitive)"`},
		{`$token: [$get_input: [password], ":", 1]`, `1:1 invalid-argument: token: (sensitive) has no token at index (sensitive), counted from 0 [withheld]`},
		{`$secret: [$concat: [$not: [hunter2]]]`, `1:21 invalid-argument: not: argument 1 is (sensitive), but must be true or false [withheld]`},
		{`[$not: [1], $secret: hunter2]`, `1:2 invalid-argument: not: argument 1 is 1, but must be true or false [withheld]`},
	} {
		e := newEvaluator()
		if got := valuetest.Outcome(e.Evaluate(valuetest.Read(t, test[0])), e.Diagnostics); got != test[1] {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestWhatCannotAdvanceIsReturnedItself(t *testing.T) {
	for _, text := range []string{`{a: [1, b]}`, `[$concat: [a, $later]]`} {
		if v := valuetest.Read(t, text); newEvaluator().Evaluate(v) != v {
			t.Errorf("%s was copied", text)
		}
	}
}

func TestResultHasTheRangeOfItsCall(t *testing.T) {
	result := newEvaluator().Evaluate(valuetest.Read(t, `[a, $get_input: [port]]`))
	if at := result.GetList().GetItems()[1].GetRange(); at.GetColumn() != 5 {
		t.Errorf("got %v", at)
	}
}

func TestDoublingStopsAtTheLimit(t *testing.T) {
	for _, test := range [][2]string{
		{`abc`, `$concat: [$get_input: [x], $get_input: [x]]`},
		{`[a]`, `$concat: [$get_input: [x], $get_input: [x]]`},
		{`abc`, `$join: [[a, b, c], $get_input: [x]]`},
		{`abc`, `[$get_input: [x], $get_input: [x]]`},
		{`$later`, `$concat: [$get_input: [x], $get_input: [x]]`},
	} {
		scope, double := inputs{"x": valuetest.Read(t, test[0])}, valuetest.Read(t, test[1])
		e := function.Evaluator{Scope: scope, Diagnostics: &diag.List{}}
		for i := 0; i < 24 && scope["x"] != nil; i++ {
			scope["x"] = e.Evaluate(double)
		}
		if got := valuetest.Findings(e.Diagnostics); !strings.HasPrefix(got, "1:1 limit-exceeded") {
			t.Errorf("%s of %s: got %q", test[1], test[0], got)
		}
	}
}

// Whatever the arguments, a function gives a result or an error, and gives away no secret.
func TestEveryFunctionKeepsSecrets(t *testing.T) {
	samples := valuetest.Read(t, `[null, true, 0, .nan, "(", [], [1, 2], {a: 1}, $get_input: [memory]]`).GetList().GetItems()
	secrets := valuetest.Read(t, `[$secret: "hunter2(", $secret: [hunter2, hunter2], [$secret: hunter2], $secret: {hunter2: 1}]`).GetList().GetItems()
	for name := range function.Names() {
		signature, _ := function.Lookup(name)
		if signature.IsQuery() {
			continue
		}
		for _, secret := range secrets {
			for _, sample := range samples {
				for _, arguments := range [][]*modelv1.Value{{secret}, {secret, sample}, {sample, secret}, {secret, sample, value.Int(0)}} {
					e := newEvaluator()
					result := e.Evaluate(value.Call(name, arguments...))
					outcome := valuetest.Outcome(result, e.Diagnostics)
					if strings.Contains(outcome, "hunter2") || (result == nil) != (e.Diagnostics.Errors() > 0) {
						t.Fatalf("%s of %s: %s", name, value.String(value.List(arguments...)), outcome)
					}
				}
			}
		}
	}
}

func TestExplain(t *testing.T) {
	for clause, want := range map[string]string{
		`$valid_values: [$value, [1, 2, a]]`:                               `be one of 1, 2, "a"`,
		`$in_range: [$value, [1, 4]]`:                                      `be between 1 and 4`,
		`$in_range: [$value, [1, UNBOUNDED]]`:                              `be at least 1`,
		`$equal: [$length: [$value], 3]`:                                   `have a length of 3`,
		`$greater_or_equal: [$length: [$value], 8]`:                        `have a length of at least 8`,
		`$less_than: [$length: [$value], 8]`:                               `have a length less than 8`,
		`$or: [$less_than: [$value, 0], $not: [$pattern: [$value, "a+"]]]`: `be less than 0 or not match the pattern "a+"`,
		`$equal: [$value: [low], 1]`:                                       ``,
	} {
		if got, ok := function.Explain(valuetest.Read(t, clause), false); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %t; want %q", clause, got, ok, want)
		}
	}
}
