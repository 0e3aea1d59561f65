package backup_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/backup"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/pkg/store"
)

var shop = address.Deployment{Project: "default", Name: "shop"}

func check(t *testing.T, err error) {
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

func emptyServer(t *testing.T) *nats.Conn {
	t.Helper()
	server, err := store.StartEmbedded(t.TempDir())
	check(t, err)
	t.Cleanup(server.Close)
	return server.Conn()
}

// source is a store to back up.
type source struct {
	*store.Store
	t       *testing.T
	conn    *nats.Conn
	keyFile string
}

func newSource(t *testing.T) source {
	t.Helper()
	s := source{t: t, conn: emptyServer(t), keyFile: filepath.Join(t.TempDir(), "key")}
	var err error
	s.Store, err = store.Open(t.Context(), s.conn, s.keyFile)
	check(t, err)
	return s
}

func (s source) backup() []byte {
	var file bytes.Buffer
	check(s.t, backup.Write(s.t.Context(), s.Store, &file))
	return file.Bytes()
}

func (s source) restore(file io.ReaderAt, conn *nats.Conn) (*store.Store, error) {
	b, err := backup.Open(file, s.Key())
	if err != nil {
		return nil, err
	}
	if _, err := b.Restore(s.t.Context(), backup.Target{NATS: conn}); err != nil {
		return nil, err
	}
	return store.Open(s.t.Context(), conn, s.keyFile)
}

// write appends a record that carries a text, and whose summary has a run's number.
func write(ctx context.Context, log *store.Log, run uint32, text string, snapshot bool) error {
	body := &storev1.Body{Events: []*enginev1.Event{{Kind: &enginev1.Event_Finished{Finished: &enginev1.Finished{Tail: text}}}}}
	if snapshot {
		body.Snapshot = &enginev1.Snapshot{}
	}
	return log.Append(ctx, store.Entry{Time: time.Now(), Body: body}, &modelv1.Summary{Run: run})
}

func sinceSnapshot(t *testing.T, log *store.Log) (texts []string) {
	t.Helper()
	entry, err := log.Latest(t.Context())
	for ; entry != nil; entry, err = log.Next(t.Context()) {
		texts = append(texts, entry.GetEvents()[0].GetFinished().GetTail())
	}
	check(t, err)
	return texts
}

func TestLogWithAGapInItsSequencesGoesOn(t *testing.T) {
	s, ctx := newSource(t), t.Context()
	log := s.Log(shop)
	for i, text := range []string{"trimmed", "old snapshot", "old", "snapshot", "after"} {
		check(t, write(ctx, log, uint32(min(i, 1)), text, i == 0 || strings.HasSuffix(text, "snapshot")))
	}
	check(t, log.Trim(ctx, func(record, _ *storev1.Record) bool { return record.GetNumber() == 1 }))

	restored, err := s.restore(bytes.NewReader(s.backup()), emptyServer(t))
	check(t, err)
	log = restored.Log(shop)
	sinceSnapshot(t, log)
	check(t, write(ctx, log, 1, "later", false))
	if got := sinceSnapshot(t, restored.Log(shop)); !slices.Equal(got, []string{"snapshot", "after", "later"}) {
		t.Errorf("the log reads %q", got)
	}
}

func TestStreamThatTheStoreDoesNotKnowIsCopied(t *testing.T) {
	s, ctx, target := newSource(t), t.Context(), emptyServer(t)
	js, err := jetstream.New(s.conn)
	check(t, err)
	_, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: "TUTTI_LATER", Subjects: []string{"tutti.later.>"}, MaxMsgs: 7})
	check(t, err)
	_, err = js.Publish(ctx, "tutti.later.one", []byte("plain content"))
	check(t, err)

	file := s.backup()
	if bytes.Contains(file, []byte("plain content")) || bytes.Contains(file, []byte("tutti.later")) {
		t.Error("the backup is not sealed")
	}
	_, err = s.restore(bytes.NewReader(file), target)
	check(t, err)
	js, err = jetstream.New(target)
	check(t, err)
	stream, err := js.Stream(ctx, "TUTTI_LATER")
	check(t, err)
	message, err := stream.GetLastMsgForSubject(ctx, "tutti.later.one")
	check(t, err)
	if limit := stream.CachedInfo().Config.MaxMsgs; string(message.Data) != "plain content" || limit != 7 {
		t.Errorf("got %q in a stream of at most %d messages", message.Data, limit)
	}
}

// As a deploy does, each writer stores a blob, tells its inventory, and then names the blob in its log.
func TestBackupAgreesWithItselfWhileWritesGoOn(t *testing.T) {
	s := newSource(t)
	ctx, stop := context.WithCancel(t.Context())
	var writers, begun sync.WaitGroup
	names := []address.Deployment{{Project: "a", Name: "x"}, {Project: "b", Name: "x"}, {Project: "c", Name: "y"}}
	for _, name := range names {
		begun.Add(1)
		writers.Go(func() {
			inventory, log := s.InventoryLog(name.Project), s.Log(name)
			for run := uint32(1); ctx.Err() == nil; run++ {
				sum, err := s.PutMessage(ctx, &modelv1.Summary{Name: name.Proto(), Run: run})
				err = errors.Join(err, write(ctx, inventory, 0, fmt.Sprint(run), true), write(ctx, log, run, sum, true))
				if err != nil && ctx.Err() == nil {
					t.Error(err)
				}
				if run == 1 {
					begun.Done()
				}
				time.Sleep(2 * time.Millisecond)
			}
		})
	}
	begun.Wait()
	files := [][]byte{s.backup(), s.backup(), s.backup()}
	stop()
	writers.Wait()

	for _, file := range files {
		restored, err := s.restore(bytes.NewReader(file), emptyServer(t))
		check(t, err)
		for _, name := range names {
			var blob modelv1.Summary
			check(t, restored.GetMessage(t.Context(), sinceSnapshot(t, restored.Log(name))[0], &blob))
			told := sinceSnapshot(t, restored.InventoryLog(name.Project))[0]
			if run := blob.GetRun(); told != fmt.Sprint(run) && told != fmt.Sprint(run+1) {
				t.Errorf("the log of %v is at step %d, and its inventory at %s", name, run, told)
			}
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	s := newSource(t)
	check(t, write(t.Context(), s.Log(shop), 1, "text", true))
	file := s.backup()
	open := func(file []byte, key *seal.Key) error {
		_, err := backup.Open(bytes.NewReader(file), key)
		return err
	}
	check(t, open(file, s.Key()))
	for i := range file {
		damaged := bytes.Clone(file)
		damaged[i] ^= 1
		if open(file[:i], s.Key()) == nil || open(damaged, s.Key()) == nil {
			t.Fatalf("a file that is cut or changed at byte %d of %d was accepted", i, len(file))
		}
	}
	wantError(t, open(file[:len(file)-1], s.Key()), "cut short")
	wantError(t, open(append(bytes.Clone(file), 0), s.Key()), "damaged")
	wantError(t, open(file, newSource(t).Key()), "not made with this key")
	wantError(t, open([]byte("PK\x03\x04"), s.Key()), "not a backup")
	wantError(t, open(fmt.Appendf(nil, "%s%d ID\n", backup.Magic, store.Format+1), s.Key()), "use a later one")
	if _, err := s.restore(bytes.NewReader(file), s.conn); !errors.Is(err, fault.ErrExists) {
		t.Errorf("restoring over a store gave %v", err)
	}
}

// shrinking is a file that loses its last byte once that has been read.
type shrinking struct{ data []byte }

func (s *shrinking) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(s.data).ReadAt(p, offset)
	if err != nil {
		s.data = s.data[:len(s.data)-1]
	}
	return n, err
}

func TestInterruptedRestoreIsNoStoreAndCanBeRepeated(t *testing.T) {
	s, target := newSource(t), emptyServer(t)
	log := s.Log(shop)
	check(t, errors.Join(write(t.Context(), log, 1, "first", true), write(t.Context(), log, 1, "second", false)))
	file := s.backup()
	b, err := backup.Open(&shrinking{file}, s.Key())
	check(t, err)
	_, err = b.Restore(t.Context(), backup.Target{NATS: target})
	wantError(t, err, "cut short")
	_, err = store.Open(t.Context(), target, s.keyFile)
	wantError(t, err, "run 'tutti restore' again")

	restored, err := s.restore(bytes.NewReader(file), target)
	check(t, err)
	log = restored.Log(shop)
	for range 3 {
		_, err := log.Next(t.Context()) // A record that came twice would be out of order.
		check(t, err)
	}
	if got := sinceSnapshot(t, log); !slices.Equal(got, []string{"first", "second"}) {
		t.Errorf("the log reads %q", got)
	}
}
