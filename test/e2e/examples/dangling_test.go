//go:build e2e

// Package examples_test deploys the templates in examples/, and judges them from outside.
package examples_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestDangling(t *testing.T) {
	s := harness.New(t)
	room := s.Mkdir("room")
	deploy := func(input string) harness.Result {
		return s.Tutti("deploy", harness.Path(t, "examples/dangling"), "--name", "storeroom", "-i", "directory="+room, "-i", input)
	}
	list := func(folder any) (names []string) {
		entries, err := os.ReadDir(fmt.Sprint(folder))
		harness.Check(t, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}

	deploy("cupboard_size=small").Exits(1).Says("unfulfilled-requirement", "trunk", "cupboard", `"small"`)
	deploy("letters=4").Exits(1).Says("unfulfilled-requirement")
	if left := list(room); len(left) > 0 {
		t.Fatalf("a deploy that was refused made %q", left)
	}

	deploy("letters=3").Exits(0)
	outputs := s.Outputs("storeroom")
	cupboard, drawer := list(outputs["cupboard"]), list(outputs["drawer"])
	all := slices.Sorted(slices.Values(slices.Concat(cupboard, drawer)))
	if len(cupboard) != 2 || !slices.Contains(cupboard, "trunk_0") || !slices.Equal(all, []string{"letter_0", "letter_1", "letter_2", "trunk_0"}) {
		t.Errorf("the cupboard has %q, and the drawer %q", cupboard, drawer)
	}

	s.Tutti("undeploy", "storeroom").Exits(0)
	if left := list(room); len(left) > 0 {
		t.Errorf("undeploy left %q", left)
	}
}
