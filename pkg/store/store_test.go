package store

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
)

var shop = address.Deployment{Project: "default", Name: "shop.>* é"}

type fixture struct {
	*Store
	server *Embedded
	dir    string
}

func start(t *testing.T, dir string) fixture {
	t.Helper()
	server, err := StartEmbedded(filepath.Join(dir, "data"))
	must(t, err)
	t.Cleanup(server.Close)
	s, err := Open(t.Context(), server.Conn(), filepath.Join(dir, "key"))
	must(t, err)
	return fixture{s, server, dir}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

// entry holds one event that carries the text.
func entry(text string, snapshot bool) Entry {
	body := &storev1.Body{Events: []*enginev1.Event{{Kind: &enginev1.Event_Finished{Finished: &enginev1.Finished{Tail: text}}}}}
	if snapshot {
		body.Snapshot = &enginev1.Snapshot{}
	}
	return Entry{Time: time.Now(), Body: body}
}

func readBack(t *testing.T, log *Log) (texts []string, err error) {
	t.Helper()
	e, err := log.Latest(t.Context())
	for ; e != nil; e, err = log.Next(t.Context()) {
		texts = append(texts, e.GetEvents()[0].GetFinished().GetTail())
	}
	return texts, err
}

func TestLogIsReadFromItsLatestSnapshotAfterARestart(t *testing.T) {
	s := start(t, t.TempDir())
	large := strings.Repeat("x", 3<<20)
	log := s.Log(shop)
	for _, e := range []Entry{entry("a", true), entry("b", false), entry("c", true), entry(large, false), entry("e", false)} {
		must(t, log.Append(t.Context(), e, &modelv1.Summary{Name: shop.Proto()}))
	}
	s.server.Close()

	s = start(t, s.dir)
	texts, err := readBack(t, s.Log(shop))
	must(t, err)
	if !slices.Equal(texts, []string{"c", large, "e"}) {
		t.Errorf("read %.20q, want c, the large one and e", texts)
	}
	summaries, err := s.Summaries(t.Context(), "default")
	must(t, err)
	if len(summaries) != 1 || summaries[0].GetName().GetName() != shop.Name {
		t.Errorf("listed %v, want only %q", summaries, shop.Name)
	}
	if summaries, _ := s.Summaries(t.Context(), "*"); len(summaries) != 0 {
		t.Errorf("the project %q lists %v", "*", summaries)
	}
}

func TestEmbeddedServerSyncsEveryWrite(t *testing.T) {
	s := start(t, t.TempDir())
	if !s.server.current.Load().server.JetStreamConfig().SyncAlways {
		t.Error("writes are acknowledged before they are synced")
	}
	streams, err := s.durableStreams(t.Context())
	must(t, err)
	for _, stream := range append(streams, s.output) {
		if stream.CachedInfo().Config.PersistMode != jetstream.DefaultPersistMode {
			t.Errorf("%s opts out of that", nameOf(stream))
		}
	}
}

func TestFormerOwnerIsFenced(t *testing.T) {
	s := start(t, t.TempDir())
	former, current := s.Log(shop), s.Log(shop)
	must(t, former.Append(t.Context(), entry("former", true), nil))
	_, err := current.Latest(t.Context())
	must(t, err)
	must(t, current.Append(t.Context(), entry("current", false), nil))

	if err := former.Verify(t.Context()); !errors.Is(err, ErrConflict) {
		t.Errorf("Verify gave %v, want a conflict", err)
	}
	if err := former.Append(t.Context(), entry("late", false), nil); !errors.Is(err, ErrConflict) {
		t.Errorf("Append gave %v, want a conflict", err)
	}
	if texts, _ := readBack(t, s.Log(shop)); !slices.Equal(texts, []string{"former", "current"}) {
		t.Errorf("the log holds %q", texts)
	}
}

func TestLostRecordIsNoticed(t *testing.T) {
	for lost, want := range map[uint64]string{1: "its latest snapshot is missing", 2: "record 3 follows record 1"} {
		log := start(t, t.TempDir()).Log(shop)
		for i := range 3 {
			must(t, log.Append(t.Context(), entry("", i == 0), nil))
		}
		must(t, log.stream.DeleteMsg(t.Context(), lost))
		_, err := readBack(t, log)
		wantError(t, err, want)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	s := start(t, t.TempDir())
	log := s.Log(shop)
	data := s.seal(log.subject, nil)
	data[0]++
	_, err := s.publish(t.Context(), log.subject, data)
	must(t, err)
	_, err = log.Latest(t.Context())
	wantError(t, err, "the store has format 2, and this version of Tutti reads format 1")
}

func TestStoreOpensOnlyWithItsOwnKey(t *testing.T) {
	s, other := start(t, t.TempDir()), start(t, t.TempDir())
	_, err := Open(t.Context(), s.conn, filepath.Join(other.dir, "key"))
	wantError(t, err, "sealed with another key")

	absent := filepath.Join(s.dir, "absent")
	_, err = Open(t.Context(), s.conn, absent)
	wantError(t, err, "is missing")
	if _, err := os.Stat(absent); err == nil {
		t.Error("a key was made for a store that has one")
	}
}

func TestNothingIsStoredInClear(t *testing.T) {
	const secret = "correct-horse-battery"
	s := start(t, t.TempDir())
	sum := digest.Of([]byte(secret))
	must(t, s.Log(shop).Append(t.Context(), entry(secret, true), nil))
	must(t, s.PutBlob(t.Context(), sum, strings.NewReader(secret)))
	must(t, s.AppendOutput(t.Context(), &modelv1.Output{Task: &modelv1.TaskId{Uid: "u"}, Data: []byte(secret)}))
	s.server.Close()

	hash, _ := digest.Hex(sum)
	subjectsSeen := 0
	must(t, filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		subjectsSeen += bytes.Count(data, []byte(shop.Tokens()))
		if bytes.Contains(data, []byte(secret)) || bytes.Contains(data, []byte(hash)) {
			t.Errorf("%s holds the secret or its hash", path)
		}
		return err
	}))
	if subjectsSeen == 0 {
		t.Error("the search did not find even the log's subject, which is not sealed")
	}
}

func TestBlobsComeBackWhole(t *testing.T) {
	s := start(t, t.TempDir())
	for _, size := range []int{0, 1, inlineLimit, inlineLimit + 1, 3*inlineLimit + 7} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		for range 2 {
			must(t, s.PutBlob(t.Context(), digest.Of(content), bytes.NewReader(content)))
		}
		var got bytes.Buffer
		must(t, s.CopyBlob(t.Context(), digest.Of(content), &got))
		if !bytes.Equal(got.Bytes(), content) {
			t.Errorf("%d bytes came back as %d other ones", size, got.Len())
		}
		for _, offset := range []int{size / 2, min(size, 2*inlineLimit), size} {
			got.Reset()
			must(t, s.CopyBlobFrom(t.Context(), digest.Of(content), uint64(offset), &got))
			if !bytes.Equal(got.Bytes(), content[offset:]) {
				t.Errorf("%d bytes from offset %d came back as %d other ones", size, offset, got.Len())
			}
		}
	}
}

func TestBlobWithAnotherDigestLeavesNothing(t *testing.T) {
	s := start(t, t.TempDir())
	err := s.PutBlob(t.Context(), digest.Of(nil), bytes.NewReader(make([]byte, 3*inlineLimit)))
	if !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("got %v, want a refusal", err)
	}
	info, err := s.blobs.Info(t.Context())
	must(t, err)
	if info.State.Msgs != 1 {
		t.Errorf("the stream has %d messages, want only the key's proof", info.State.Msgs)
	}
}

func TestOutputIsReadOnceAndBounded(t *testing.T) {
	s := start(t, t.TempDir())
	put := func(offset uint64, text string) {
		must(t, s.AppendOutput(t.Context(), &modelv1.Output{Task: &modelv1.TaskId{Uid: "u"}, Offset: offset, Data: []byte(text)}))
	}
	put(0, "one ")
	put(0, "one ")
	put(0, "one two ")
	put(outputPerTask-3, "three")
	put(outputPerTask+2, "four")

	var got strings.Builder
	reader := s.Output("u")
	output, err := reader.Next(t.Context())
	for ; output != nil; output, err = reader.Next(t.Context()) {
		got.Write(output.GetData())
	}
	must(t, err)
	if want := "one two thr\n[output after the first 16 MiB is not kept]\n"; got.String() != want {
		t.Errorf("read %q, want %q", got.String(), want)
	}
}

func TestOrphansAreActiveAndHaveNoLease(t *testing.T) {
	s := start(t, t.TempDir())
	wantOrphans := func(want ...address.Deployment) {
		t.Helper()
		if got, err := s.Orphans(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("orphans are %v (%v), want %v", got, err, want)
		}
	}
	former, err := s.Join(t.Context(), shop)
	must(t, err)
	lease, err := s.Acquire(t.Context(), shop)
	must(t, err)
	must(t, lease.Renew(t.Context()))
	if _, err := s.Acquire(t.Context(), shop); !errors.Is(err, ErrConflict) {
		t.Errorf("a second Acquire gave %v, want a conflict", err)
	}
	wantOrphans()
	must(t, lease.Release(t.Context()))
	wantOrphans(shop)

	current, err := s.Join(t.Context(), shop)
	must(t, err)
	_ = former.Leave(t.Context())
	wantOrphans(shop)
	must(t, current.Leave(t.Context()))
	wantOrphans()
}
