package vnfm

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
)

func TestWholeLife(t *testing.T) {
	w := newWorld(t)
	w.play(script{loseNextPublication: true})
	first := w.do(instantiate, `{"flavourId": "small", "additionalParams": {"x": 1}, "localizationLanguage": "cy", "vimConnectionInfo": {"v": {"vimType": "t", "vimId": "east"}},
		"extVirtualLinks": [{"id": "e", "resourceId": "net", "extCps": [{"cpdId": "cp"}, {"cpdId": "spare"}]}]}`, "COMPLETED")
	equal(t, effects(first), "[vdu0:ADDED]")
	equal(t, effects(w.do(scale, scaleOut, "COMPLETED")), "[vdu1:ADDED vdu2:ADDED]")
	equal(t, effects(w.do(scaleToLevel, `{"instantiationLevelId": "one"}`, "COMPLETED")), "[vdu2:REMOVED]")
	equal(t, effects(w.do(heal, `{"vnfcInstanceId": ["vdu1"]}`, "COMPLETED")), "[vdu1:MODIFIED]")
	w.do(operate, `{"changeStateTo": "STOPPED"}`, "COMPLETED")
	w.wantSize(2, 2)
	equal(t, w.instance().GetStopped(), true)
	w.do(operate, `{"changeStateTo": "STARTED"}`, "COMPLETED")
	w.do(changeFlavour, `{"newFlavourId": "large"}`, "COMPLETED")
	i := w.instance()
	equal(t, []any{i.GetShape().GetFlavour(), i.GetAccount(), i.GetLanguage(), i.GetShape().GetExternalNetworks(), i.GetShape().GetParameters().AsMap()},
		"[large east cy map[cp:net] map[x:1]]")
	wantFault(t, w.Delete(t.Context(), "p", w.id), fault.ErrRefused)
	equal(t, effects(w.do(terminate, `{"terminationType": "FORCEFUL"}`, "COMPLETED")), "[vdu0:REMOVED]")
	w.wantSize(0, 0)
	must(t, w.Delete(t.Context(), "p", w.id))
	_, err := w.Instance(t.Context(), "p", w.id)
	wantFault(t, err, fault.ErrNotFound)
	w.wantEvents("created " + strings.Repeat("STARTING PROCESSING COMPLETED ", 8) + "deleted")
	equal(t, w.dossier() == nil, true)

	all, err := w.Occurrences(t.Context(), "p")
	must(t, err)
	equal(t, []any{len(all), all[0].GetId()}, []any{8, first.GetId()})
	must(t, w.trim(t.Context(), "p", 2))
	all, err = w.Occurrences(t.Context(), "p")
	must(t, err)
	equal(t, []any{len(all), all[1].GetOperation()}, []any{2, terminate})
}

func TestRefusalsChangeNothing(t *testing.T) {
	w := newWorld(t)
	refuse := func(operation nfvv1.Operation, request string, kind error, text string) {
		t.Helper()
		w.settle()
		before := w.dossier()
		_, err := w.Begin(t.Context(), "p", w.id, operation, 2, object(t, request))
		if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) || !proto.Equal(before, w.dossier()) {
			t.Errorf("%s: got %v, want %q with %q, and no change", request, err, kind, text)
		}
	}
	invalid := func(operation nfvv1.Operation, request, text string) {
		t.Helper()
		refuse(operation, request, fault.ErrInvalid, text)
	}
	refuse(scale, scaleOut, fault.ErrRefused, "not instantiated")
	invalid(instantiate, `{}`, "flavourId is missing")
	invalid(instantiate, `{"flavourId": 1}`, "flavourId must be a string")
	invalid(instantiate, `{"flavourId": "x"}`, "no flavour")
	invalid(instantiate, `{"flavourId": "small", "instantiationLevelId": "x"}`, "no level")
	invalid(instantiate, `{"flavourId": "small", "additionalParams": []}`, "additionalParams must be an object")
	invalid(instantiate, `{"flavourId": "small", "vimConnectionInfo": []}`, "vimConnectionInfo must be an object")
	invalid(instantiate, `{"flavourId": "small", "vimConnectionInfo": {"v": {}}}`, "vimConnectionInfo.v.vimType is missing")
	invalid(instantiate, `{"flavourId": "small", "extVirtualLinks": [{"id": "e", "extCps": []}]}`, "extVirtualLinks[0].resourceId is missing")
	for members, text := range map[string]string{
		`"extCps": [{"cpdId": "c", "cpConfig": [{"linkPortId": "p"}]}]`:                           "linkPortId that is not supported",
		`"extCps": [{"cpdId": "c", "cpConfig": {"a": {"ipAddresses": [{"subnetId": "s"}]}}}]`:     "subnetId",
		`"extCps": [{"cpdId": "c", "cpConfig": {"a": {"ipAddresses": [{"type": "IPV6"}]}}}]`:      "a type",
		`"extCps": [{"cpdId": "c", "cpConfig": [{"ipAddresses": [{"numDynamicAddresses": 2}]}]}]`: "numDynamicAddresses",
		`"extCps": [{"cpdId": "c"}, {"cpdId": "c"}]`:                                              "given twice",
		`"extCps": [], "extLinkPorts": [{"id": "p"}]`:                                             "extLinkPorts is not supported",
	} {
		invalid(instantiate, `{"flavourId": "small", "extVirtualLinks": [{"id": "e", "resourceId": "r", `+members+`}]}`, text)
	}
	done := w.do(instantiate, small, "COMPLETED")
	refuse(instantiate, small, fault.ErrRefused, "already")
	invalid(scale, `{"type": "UP", "aspectId": "web"}`, "type must be")
	invalid(scale, `{"type": "SCALE_IN", "aspectId": "web"}`, "cannot go down")
	invalid(scale, `{"type": "SCALE_IN", "aspectId": "x"}`, "out of bounds")
	for _, steps := range []string{"0", "-1", "1.5", `"1"`, "4294967297"} {
		invalid(scale, `{"type": "SCALE_OUT", "aspectId": "web", "numberOfSteps": `+steps+`}`, "whole number")
	}
	invalid(scale, `{"type": "SCALE_OUT", "aspectId": "web", "numberOfSteps": 4}`, "out of bounds")
	invalid(scaleToLevel, `{}`, "or scaleInfo")
	invalid(scaleToLevel, `{"scaleInfo": [{"aspectId": "web"}]}`, "scaleLevel is missing")
	invalid(changeFlavour, `{"newFlavourId": "small"}`, "the flavour that the VNF has")
	invalid(heal, `{"vnfcInstanceId": ["vdu7"]}`, "no VNFC")
	invalid(operate, `{"changeStateTo": "PAUSED"}`, "changeStateTo")
	invalid(operate, `{"changeStateTo": "STARTED", "stopType": "GRACEFUL"}`, "only for the state STOPPED")
	invalid(operate, `{"changeStateTo": "STOPPED", "gracefulStopTimeout": 5}`, "only for the stopType GRACEFUL")
	invalid(terminate, `{}`, "terminationType")
	invalid(modify, `{"vnfInstanceName": "m", "vnfdId": "other"}`, "cannot be changed")
	invalid(modify, `{"vnfcInfoModifications": [{"id": "vdu0"}]}`, "not supported")
	const reconfigure = `{"vnfConfigurableProperties": {"k": "v"}}`
	w.play(script{unplanned: fault.Newf(fault.ErrInvalid, "k must be a number")})
	invalid(modify, reconfigure, "k must be a number")
	w.play(script{rebuilds: "vdu0"})
	invalid(modify, reconfigure, "vdu0 would be built or removed")
	w.play(script{})
	w.do(operate, `{"changeStateTo": "STOPPED"}`, "COMPLETED")
	refuse(scale, scaleOut, fault.ErrRefused, "is stopped")
	refuse(modify, reconfigure, fault.ErrRefused, "is stopped")

	wantFault(t, w.Retry(t.Context(), "p", done.GetId()), fault.ErrRefused)
	wantFault(t, w.Cancel(t.Context(), "p", done.GetId(), graceful), fault.ErrRefused)
	wantFault(t, w.Cancel(t.Context(), "p", done.GetId(), "NOW"), fault.ErrInvalid)
	for _, id := range []string{"", "*", w.id, "x" + done.GetId(), strings.Repeat("x", 1<<16)} {
		wantFault(t, w.Rollback(t.Context(), "p", id), fault.ErrNotFound)
	}
	wantFault(t, w.Delete(t.Context(), "p", done.GetId()), fault.ErrNotFound)
	wantFault(t, w.Delete(t.Context(), "q", w.id), fault.ErrNotFound)
	_, err := w.Create(t.Context(), "p", object(t, `{"vnfdId": "x"}`))
	wantFault(t, err, fault.ErrInvalid)
}

func TestModify(t *testing.T) {
	w := newWorld(t)
	w.do(modify, `{"vnfInstanceName": null, "metadata": {"a": {"b": null, "d": [1]}}}`, "COMPLETED")
	equal(t, []any{w.instance().GetName(), w.instance().GetMetadata().AsMap()}, "[ map[a:map[c:2 d:[1]]]]")
	for _, patch := range []string{
		`{"vimConnectionInfo": [{"id": "v", "vimType": "t"}, {"id": "gone", "vimType": "t"}]}`,
		`{"vimConnectionInfo": [{"id": "v", "vimId": "west"}], "vimConnectionInfoDeleteIds": ["gone"]}`,
	} {
		_, err := w.Begin(t.Context(), "p", w.id, modify, 1, object(t, patch))
		must(t, err)
	}
	equal(t, []any{len(w.instance().GetVimConnections()), w.instance().GetVimConnections()["v"].AsMap()}, "[1 map[id:v vimId:west vimType:t]]")
	w.wantEvents("created" + strings.Repeat(" PROCESSING COMPLETED", 3))

	w.do(instantiate, small, "COMPLETED")
	large := strings.Repeat("x", 3*rowLimit)
	w.do(modify, `{"vnfInstanceDescription": "`+large+`"}`, "COMPLETED")
	equal(t, w.instance().GetDescription() == large, true)
	_, err := w.Begin(t.Context(), "p", w.id, modify, 2, object(t, `{"vnfInstanceName": "`+large+`"}`))
	wantFault(t, err, fault.ErrInvalid)
	w.do(modify, `{"vnfInstanceDescription": null, "vnfConfigurableProperties": {"k": "v"}}`, "COMPLETED")
	works, _ := w.runs()
	equal(t, []any{works[2].Operation, works[2].Shape.GetConfigurableProperties().AsMap()}, []any{modify, "map[k:v]"})
	equal(t, []bool{works[1].Reconfigures, works[2].Reconfigures}, "[false true]")
	w.wantSize(1, 1)
}

func TestWorkSaysHowLongTheVNFHas(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		operation     nfvv1.Operation
		request, want string
	}{
		{instantiate, small, "[false false 0s]"},
		{operate, `{"changeStateTo": "STOPPED"}`, "[true false 0s]"},
		{operate, `{"changeStateTo": "STARTED"}`, "[false false 0s]"},
		{operate, `{"changeStateTo": "STOPPED", "stopType": "GRACEFUL", "gracefulStopTimeout": 0}`, "[false true 0s]"},
		{terminate, `{"terminationType": "GRACEFUL", "gracefulTerminationTimeout": 90}`, "[false true 1m30s]"},
	} {
		w.do(c.operation, c.request, "COMPLETED")
		works, _ := w.runs()
		last := works[len(works)-1]
		equal(t, []any{last.Forceful, last.Grace != nil, last.Grace.AsDuration()}, c.want)
	}
}

func TestRetryAndRollback(t *testing.T) {
	w := newWorld(t)
	w.do(instantiate, small, "COMPLETED")
	w.play(script{cause: "no room"})
	o := w.do(scale, scaleOut, "FAILED_TEMP")
	equal(t, []any{o.GetError(), effects(o)}, "[no room [vdu1:ADDED]]")
	w.wantSize(1, 2)
	_, err := w.Begin(t.Context(), "p", w.id, heal, 2, nil)
	wantFault(t, err, fault.ErrRefused)

	must(t, w.Retry(t.Context(), "p", o.GetId()))
	w.await(o, "FAILED_TEMP")
	must(t, w.Rollback(t.Context(), "p", o.GetId()))
	w.await(o, "FAILED_TEMP")
	w.play(script{})
	must(t, w.Rollback(t.Context(), "p", o.GetId()))
	equal(t, effects(w.await(o, "ROLLED_BACK")), "[]")
	w.wantSize(1, 1)
	works, retries := w.runs()
	equal(t, retries, "[false false true false true]")
	equal(t, []bool{works[1].ID == works[2].ID, works[2].ID != works[3].ID, works[3].ID == works[4].ID, works[4].Undo}, "[true true true true]")
	w.wantEvents("created STARTING PROCESSING COMPLETED STARTING PROCESSING FAILED_TEMP PROCESSING FAILED_TEMP " +
		"ROLLING_BACK FAILED_TEMP ROLLING_BACK ROLLED_BACK")

	w.play(script{cause: "no room"})
	o = w.do(scale, scaleOut, "FAILED_TEMP")
	w.play(script{})
	must(t, w.Retry(t.Context(), "p", o.GetId()))
	o = w.await(o, "COMPLETED")
	equal(t, []any{o.GetError(), effects(o)}, "[ [vdu1:ADDED vdu2:ADDED]]")
	w.wantSize(3, 3)

	w.play(script{cause: "stuck"})
	o = w.do(terminate, `{"terminationType": "GRACEFUL"}`, "FAILED_TEMP")
	wantFault(t, w.Rollback(t.Context(), "p", o.GetId()), fault.ErrNotFound)
	_, err = w.Fail(t.Context(), "p", o.GetId())
	must(t, err)
	w.wantSize(3, 2)
}

func TestFailedInstantiationLeaksNothing(t *testing.T) {
	w := newWorld(t)
	giveUp := func(s script) {
		t.Helper()
		w.play(s)
		_, err := w.Fail(t.Context(), "p", w.do(instantiate, `{"flavourId": "small", "instantiationLevelId": "one"}`, "FAILED_TEMP").GetId())
		must(t, err)
		w.play(script{})
	}
	giveUp(script{cause: "half made"})
	w.wantSize(2, 1)
	wantFault(t, w.Delete(t.Context(), "p", w.id), fault.ErrRefused)
	w.do(terminate, `{"terminationType": "GRACEFUL"}`, "COMPLETED")

	giveUp(script{cause: "nothing made", barren: true})
	must(t, w.Delete(t.Context(), "p", w.id))
	w.settle()
	works, _ := w.runs()
	equal(t, []any{len(works), works[len(works)-1].Shape == nil}, "[4 true]")
}

func TestGrants(t *testing.T) {
	w := newWorld(t)
	for status, s := range map[int]script{
		403: {refusal: fault.Newf(fault.ErrForbidden, "the reason")},
		503: {refusal: fault.Newf(fault.ErrUnavailable, "the reason")},
		422: {unplanned: fault.Newf(fault.ErrInvalid, "the reason")},
	} {
		w.play(s)
		o := w.do(instantiate, small, "ROLLED_BACK")
		equal(t, []any{o.GetErrorStatus(), o.GetError()}, []any{status, "the reason"})
	}
	w.play(script{severalAccounts: true})
	equal(t, w.do(instantiate, small, "ROLLED_BACK").GetError(), "which account?")
	zoned := script{grant: Grant{ID: "g", Unmet: []string{"zoneId"}}}
	w.play(zoned)
	equal(t, w.do(instantiate, small, "ROLLED_BACK").GetError(), "the grant has zoneId, which no provider can keep to")
	works, _ := w.runs()
	equal(t, len(works), 0)
	w.play(script{severalAccounts: true, grant: Grant{
		ID:             "g",
		VimConnections: map[string]*structpb.Struct{"v": object(t, `{"vimType": "t", "vimId": "north"}`)},
		ExternalLinks:  []*structpb.Struct{object(t, `{"id": "g", "resourceId": "granted", "extCps": [{"cpdId": "cp"}]}`)},
		ManagedLinks:   []*structpb.Struct{object(t, `{"id": "m", "resourceId": "theirs", "vnfVirtualLinkDescId": "vl"}`)},
	}})
	o := w.do(instantiate, `{"flavourId": "small", "extVirtualLinks": [{"id": "e", "resourceId": "asked", "extCps": [{"cpdId": "cp"}]}]}`, "COMPLETED")
	works, _ = w.runs()
	equal(t, []any{o.GetGrant(), works[0].Account, works[0].Shape.GetExternalNetworks(), works[0].Shape.GetManagedNetworks()},
		"[g north map[cp:granted] map[vl:theirs]]")
	equal(t, len(w.instance().GetExternalLinks()), 1)
	w.play(zoned)
	w.do(terminate, `{"terminationType": "FORCEFUL"}`, "COMPLETED")
}

func TestCancel(t *testing.T) {
	w := newWorld(t)
	w.play(script{hangGrant: true, hangRun: true})
	o := w.do(instantiate, small, "STARTING")
	must(t, w.Cancel(t.Context(), "p", o.GetId(), graceful))
	w.wantEvents("created STARTING ROLLED_BACK")

	w.play(script{hangRun: true})
	o = w.do(instantiate, small, "PROCESSING")
	must(t, w.Cancel(t.Context(), "p", o.GetId(), forceful))
	o = w.await(o, "FAILED_TEMP")
	equal(t, []string{o.GetError(), o.GetCancelMode()}, "[the operation was cancelled: forceful true ]")
}

func TestOneOccurrenceAtATime(t *testing.T) {
	w := newWorld(t)
	w.play(script{hangRun: true})
	var callers sync.WaitGroup
	var accepted atomic.Int32
	request := object(t, small)
	for i := range 8 {
		callers.Go(func() {
			if _, err := []*Manager{w.Manager, w.other}[i%2].Begin(t.Context(), "p", w.id, instantiate, 2, request); err == nil {
				accepted.Add(1)
			} else {
				wantFault(t, err, fault.ErrRefused)
			}
		})
	}
	callers.Wait()
	equal(t, accepted.Load(), 1)
}

func TestTakeover(t *testing.T) {
	w := newWorld(t)
	w.other.Close()
	w.play(script{hangRun: true})
	o := w.do(instantiate, small, "PROCESSING")
	w.until("the run", func() bool {
		works, _ := w.runs()
		return len(works) == 1
	})
	w.Close()
	// A replica that is killed leaves its lease behind for a while.
	must(t, w.store.Exclusively(t.Context(), placeOf("p", w.id).lease(), func(context.Context) error {
		w.play(script{})
		w.replica(w.store)
		return nil
	}))
	w.await(o, "COMPLETED")
	works, retries := w.runs()
	equal(t, []any{works[0].ID == works[1].ID, retries}, "[true [false false]]")
	w.wantEvents("created STARTING PROCESSING COMPLETED")
}
