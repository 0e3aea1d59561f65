package store

import (
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

func TestTable(t *testing.T) {
	table := TableOf[*storev1.Record](start(t, t.TempDir()).Store, "counters")
	count := func(row *storev1.Record) (*storev1.Record, error) {
		return &storev1.Record{Number: row.GetNumber() + 1}, nil
	}
	want := func(project string, numbers ...uint64) {
		t.Helper()
		rows, err := table.List(t.Context(), project)
		must(t, err)
		var got []uint64
		for _, row := range rows {
			got = append(got, row.GetNumber())
		}
		if !slices.Equal(got, numbers) {
			t.Errorf("project %q has %v, want %v", project, got, numbers)
		}
	}
	var writers errgroup.Group
	for range 8 {
		writers.Go(func() error { return table.Change(t.Context(), "a", "x.>", count) })
	}
	must(t, writers.Wait())
	must(t, table.Change(t.Context(), "*", "x.>", count))
	want("a", 8)
	want("*", 1)
	want("", 8, 1)

	must(t, table.Change(t.Context(), "a", "x.>", func(*storev1.Record) (*storev1.Record, error) { return nil, nil }))
	want("a")
	if row, err := table.Get(t.Context(), "a", "x.>"); row != nil || err != nil {
		t.Errorf("the removed row is %v, %v", row, err)
	}
	must(t, table.Change(t.Context(), "a", "x.>", count))
	want("a", 1)
}
