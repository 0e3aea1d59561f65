package store

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

func TestAuditIsReadByProjectFromAnyTime(t *testing.T) {
	s := start(t, t.TempDir())
	projects := []string{"a", "b", "a", "a", "", "*", "b", "a", ""}
	for second, project := range projects {
		entry := &accessv1.AuditEntry{Time: &timestamppb.Timestamp{Seconds: int64(second)}, Outcome: accessv1.Outcome(1 + second%2)}
		must(t, s.AppendAudit(t.Context(), project, entry))
	}
	for _, project := range []string{"a", "b", "*", "none", ""} {
		for since := range len(projects) + 1 {
			var got, want []int
			for second := since; second < len(projects); second++ {
				if project == "" || projects[second] == project {
					want = append(want, second)
				}
			}
			must(t, s.ReadAudit(t.Context(), project, time.Unix(int64(since), 0), func(entry *accessv1.AuditEntry) error {
				got = append(got, int(entry.GetTime().GetSeconds()))
				return nil
			}))
			if !slices.Equal(got, want) {
				t.Errorf("%q since %d: got %v, want %v", project, since, got, want)
			}
		}
	}
}
