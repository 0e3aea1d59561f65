//go:build e2e

package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// What testdata/shop.txtar must do, worked out by hand from the template. Each
// operation waits for the one before it, and each node has a host of its own.
var (
	workflows = map[string][]string{
		"deploy":   {"db.create", "db.start", "api.create", "api.start", "web.create", "web.start"},
		"undeploy": {"web.stop", "web.delete", "api.stop", "api.delete", "db.stop", "db.delete"},
	}
	operations = slices.Concat(workflows["deploy"], workflows["undeploy"])
	hosts      = map[string]string{"db": "host1", "api": "host2", "web": "host3"}
)

func hostOf(operation string) string {
	node, _, _ := strings.Cut(operation, ".")
	return hosts[node]
}

// history is what the records have said so far of one deployment.
type history struct {
	begun, ended       map[string]bool
	accepted, finished map[string]bool
	// exposed has the operations whose host died at a time when they may have been running.
	exposed map[string]bool
}

// judge returns every promise that the records show to be broken.
func judge(records []record) (broken []string) {
	histories := map[string]*history{}
	for _, r := range records {
		if r.event == crashed {
			for _, h := range histories {
				h.crash(r.what)
			}
			continue
		}
		if histories[r.deployment] == nil {
			histories[r.deployment] = &history{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
		}
		if problem := histories[r.deployment].add(r.event, r.what); problem != "" {
			broken = append(broken, r.deployment+": "+problem)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		for _, problem := range histories[name].conclude() {
			broken = append(broken, name+": "+problem)
		}
	}
	return broken
}

// crash exposes a host's operation that is next, and the one that ended last, whose
// result may not have been written down.
func (h *history) crash(host string) {
	next := len(h.ended)
	for _, operation := range operations[max(0, next-1):min(next+1, len(operations))] {
		h.exposed[operation] = h.exposed[operation] || hostOf(operation) == host
	}
}

func (h *history) add(event, what string) (problem string) {
	switch event {
	case began:
		if i := slices.Index(operations, what); h.begun[what] {
			problem = what + " ran twice"
		} else if i > 0 && !h.ended[operations[i-1]] {
			problem = fmt.Sprintf("%s did not wait for %s", what, operations[i-1])
		}
		h.begun[what] = true
	case ended:
		if h.ended[what] {
			problem = what + " ended twice"
		}
		h.ended[what] = true
	case settled:
		if !h.exposed[what] {
			return what + " was unknown, though its host had not died"
		}
		// One that was cut short is run again on request.
		h.exposed[what], h.begun[what] = false, h.ended[what]
	case accepted:
		h.accepted[what] = true
	case finished:
		h.finished[what] = true
		if missing := h.missing(what); missing != "" {
			problem = fmt.Sprintf("the %s was said to have succeeded without %s", what, missing)
		}
	}
	return problem
}

func (h *history) missing(workflow string) string {
	for _, operation := range workflows[workflow] {
		if !h.ended[operation] {
			return operation
		}
	}
	return ""
}

func (h *history) conclude() (problems []string) {
	for _, workflow := range slices.Sorted(maps.Keys(h.accepted)) {
		switch {
		case !h.ended[workflows[workflow][0]]:
			problems = append(problems, "the "+workflow+" was accepted and then lost")
		case !h.finished[workflow]:
			problems = append(problems, "the "+workflow+" never ended")
		}
	}
	return problems
}

func TestJudge(t *testing.T) {
	var sound string
	for _, workflow := range []string{"deploy", "undeploy"} {
		sound += "accepted " + workflow + ";"
		for _, operation := range workflows[workflow] {
			sound += "began " + operation + ";ended " + operation + ";"
		}
		sound += "finished " + workflow + ";"
	}
	_, teardown, _ := strings.Cut(sound, "accepted undeploy;")
	const begin, end = "began api.start;", "ended api.start;"
	for name, c := range map[string]struct{ from, to, want string }{
		"sound":               {"", "", ""},
		"retried":             {begin, begin + "crashed host2;settled api.start;" + begin, ""},
		"skipped":             {end, end + "crashed host2;settled api.start;", ""},
		"twice":               {end, end + begin + end, "api.start ran twice"},
		"twice at once":       {begin, begin + begin, "api.start ran twice"},
		"twice after a crash": {begin, begin + "crashed host2;" + begin, "api.start ran twice"},
		"retried though done": {end, end + "crashed host2;settled api.start;" + begin, "api.start ran twice"},
		"outlived its host":   {begin, begin + "crashed host2;settled api.start;" + begin + end, "api.start ended twice"},
		"needlessly unknown":  {begin, begin + "crashed host1;settled api.start;", "api.start was unknown"},
		"an old crash":        {"began db.create;", "began db.create;crashed host2;settled api.start;", "api.start was unknown"},
		"a broken wait":       {end + "began web.create;", "began web.create;" + end, "web.create did not wait for api.start"},
		"a lost request":      {teardown, "", "the undeploy was accepted and then lost"},
		"a stuck run":         {"finished undeploy;", "", "the undeploy never ended"},
		"a false success":     {"began db.delete;ended db.delete;", "", "succeeded without db.delete"},
	} {
		var records []record
		for line := range strings.SplitSeq(strings.TrimSuffix(strings.Replace(sound, c.from, c.to, 1), ";"), ";") {
			event, what, _ := strings.Cut(line, " ")
			records = append(records, record{event: event, deployment: "shop", what: what})
		}
		if got := strings.Join(judge(records), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the judge says %q, want %q", name, got, c.want)
		}
	}
}

func TestWorkThatWasHandedOutBeforeAFaultIsNoTakeover(t *testing.T) {
	at := func(second int64, event, deployment string) record {
		return record{time: time.Unix(second, 0), event: event, deployment: deployment}
	}
	records := []record{at(1, ended, "shop"), at(3, began, "shop"), at(4, ended, "shop"), at(5, began, "other"), at(9, began, "shop")}
	if got, _ := wentOn(records, "shop", time.Unix(2, 0)); got.Unix() != 9 {
		t.Errorf("work went on at second %d, want 9", got.Unix())
	}
}
