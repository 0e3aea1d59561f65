package view

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
)

// changeStyle is how one kind of change is shown.
type changeStyle struct {
	kind       modelv1.ChangeKind
	tone       tone
	sign, verb string
}

// changeStyles has the gravest last, where it stays in view.
func changeStyles() []changeStyle {
	return []changeStyle{
		{modelv1.ChangeKind_CHANGE_KIND_ADDED, good, "+", "add"},
		{modelv1.ChangeKind_CHANGE_KIND_FINISHED, good, ">", "finish"},
		{modelv1.ChangeKind_CHANGE_KIND_CHANGED, caution, "~", "change"},
		{modelv1.ChangeKind_CHANGE_KIND_REPLACED, bad, "!", "replace"},
		{modelv1.ChangeKind_CHANGE_KIND_REMOVED, bad, "-", "remove"},
	}
}

// Difference prints what becomes of each node and relationship, and why.
func (s *Screen) Difference(difference *modelv1.Difference) {
	var totals []string
	for _, style := range changeStyles() {
		other := func(change *modelv1.Change) bool { return change.GetKind() != style.kind }
		nodes, relationships := slices.DeleteFunc(slices.Clone(difference.GetNodes()), other), slices.DeleteFunc(slices.Clone(difference.GetRelationships()), other)
		s.changes(style, "", nodes)
		s.changes(style, "relationship ", relationships)
		var counts []string
		if len(nodes) > 0 {
			counts = append(counts, Count(len(nodes), "node"))
		}
		if len(relationships) > 0 {
			counts = append(counts, Count(len(relationships), "relationship"))
		}
		if len(counts) > 0 {
			totals = append(totals, strings.Join(counts, " and ")+" to "+style.verb)
		}
	}
	for _, cause := range difference.GetOthers() {
		s.printf("%s %s\n", s.paint(faint, "*"), printable.Line(describeCause(cause)))
	}
	if len(totals) == 0 {
		s.printf("No node or relationship changes.\n\n")
		return
	}
	s.printf("\n%s.\n\n", strings.Join(totals, ", "))
}

func (s *Screen) changes(style changeStyle, noun string, changes []*modelv1.Change) {
	for _, group := range groupAlike(changes) {
		s.printf("%s %s%s\n", s.paint(style.tone, style.sign+" "+style.verb), noun, s.paint(strong, printable.Line(enumerate(group.ids))))
		for _, line := range group.lines {
			s.printf("    %s\n", printable.Line(line))
		}
	}
}

// alike is the instances of one template that change in the same way.
type alike struct {
	first      *modelv1.Change
	ids, lines []string
}

// groupAlike takes changes for alike if they differ only in the indices of the instances that they name.
func groupAlike(changes []*modelv1.Change) (groups []*alike) {
	index := regexp.MustCompile(`([_.])\d+\b`)
	changes = slices.SortedStableFunc(slices.Values(changes), func(a, b *modelv1.Change) int { return cmp.Compare(len(a.GetId()), len(b.GetId())) })
	byKey := map[string]*alike{}
	for _, change := range changes {
		lines := describeChange(change, func(text string) string { return text })
		general := describeChange(change, func(text string) string { return index.ReplaceAllString(text, "${1}N") })
		key := fmt.Sprintf("%q", append(general, change.GetKind().String(), index.ReplaceAllString(change.GetId(), "$1")))
		group := byKey[key]
		if group == nil {
			group = &alike{first: change, lines: lines}
			byKey[key], groups = group, append(groups, group)
		}
		group.ids = append(group.ids, change.GetId())
		for i, line := range lines {
			if group.lines[i] != line {
				group.lines[i] = general[i]
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *alike) int { return strings.Compare(a.ids[0], b.ids[0]) })
	return groups
}

// describeChange returns a line for each cause, and one for what runs. It passes all but values through naming.
func describeChange(change *modelv1.Change, naming func(string) string) (lines []string) {
	for _, cause := range change.GetCauses() {
		lines = append(lines, describeCause(&modelv1.Cause{
			Subject: naming(cause.GetSubject()), Before: cause.GetBefore(), After: cause.GetAfter(), Effect: naming(cause.GetEffect()),
		}))
	}
	var runs []string
	for _, rerun := range change.GetReruns() {
		text := rerun.GetOperation()
		if rerun.GetOwner() == change.GetId() && slices.ContainsFunc(change.GetCauses(), func(cause *modelv1.Cause) bool { return strings.Contains(cause.GetEffect(), text) }) {
			continue // A cause has said so.
		}
		if text == "start" {
			text = "stop, start"
		}
		if rerun.GetOwner() != change.GetId() {
			text += " of " + naming(rerun.GetOwner())
		}
		if len(rerun.GetIfChanged()) > 0 {
			text += " (if what it reads changes)"
		}
		runs = append(runs, text)
	}
	if len(runs) > 0 {
		lines = append(lines, "runs "+enumerate(slices.Compact(runs)))
	}
	return lines
}

func describeCause(cause *modelv1.Cause) string {
	text := cause.GetSubject()
	if cause.GetBefore() != "" || cause.GetAfter() != "" {
		text += fmt.Sprintf(": %s -> %s", cmp.Or(cause.GetBefore(), "(none)"), cmp.Or(cause.GetAfter(), "(none)"))
	}
	if cause.GetEffect() != "" {
		text += "; " + cause.GetEffect()
	}
	return text
}

// Losses says, in indented lines, why the nodes with some ids would be replaced or removed.
func Losses(difference *modelv1.Difference, ids []string) string {
	const most = 20
	lost := map[string]bool{}
	for _, id := range ids {
		lost[id] = true
	}
	groups := groupAlike(slices.DeleteFunc(slices.Clone(difference.GetNodes()), func(change *modelv1.Change) bool { return !lost[change.GetId()] }))
	var lines []string
	for _, group := range groups[:min(len(groups), most)] {
		lines = append(lines, printable.Line(fmt.Sprintf("  %s would be %s: %s", enumerate(group.ids), export.Name(group.first.GetKind()), enumerate(group.lines))))
	}
	if len(groups) > most {
		lines = append(lines, "  and more, as the difference shows")
	}
	return strings.Join(lines, "\n")
}
