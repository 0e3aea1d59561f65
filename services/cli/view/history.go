package view

import (
	"cmp"
	"strconv"
	"time"

	"github.com/tutti-tosca/tutti/pkg/export"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// History prints a table of revisions.
func (s *Screen) History(revisions []*changev1.HistoryEntry) {
	rows := [][]cell{heading("REVISION", "TIME", "OUTCOME", "AUTHOR", "REASON")}
	for _, entry := range revisions {
		outcome := "-"
		if entry.GetState() != modelv1.RunState_RUN_STATE_UNSPECIFIED {
			outcome = export.Name(entry.GetState())
		}
		rows = append(rows, []cell{
			{plain, strconv.Itoa(int(entry.GetRevision()))},
			{plain, entry.GetTime().AsTime().Local().Format(time.DateTime)},
			{runTone(entry.GetState()), outcome},
			{plain, cmp.Or(entry.GetAuthor(), "-")},
			{plain, entry.GetReason()},
		})
	}
	s.table(rows)
}
