package store

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/digest"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
)

// move restores a dump of a store on other servers.
func move(t *testing.T, from *Store, to *nats.Conn, copies int) {
	t.Helper()
	must(t, Restore(t.Context(), to, from.key, func(ctx context.Context, r *Restoration) error {
		return from.Dump(ctx, func(frame *backupv1.Frame) error { return r.Add(ctx, frame) })
	}, WithCopies(copies)))
}

func TestMoveToAClusterCollectThereAndMoveBack(t *testing.T) {
	c, single, ctx := startCluster(t), start(t, t.TempDir()), t.Context()
	c.keyFile = single.dir + "/key"
	contents := []string{strings.Repeat("used", inlineLimit), strings.Repeat("unused", inlineLimit)}
	used, unused := digest.Of([]byte(contents[0])), digest.Of([]byte(contents[1]))
	must(t, single.PutBlob(ctx, used, strings.NewReader(contents[0])))
	must(t, single.PutBlob(ctx, unused, strings.NewReader(contents[1])))
	must(t, single.Log(shop).Append(ctx, entry(used, true), nil))

	conn, err := Connect(c.servers["a"].ClientURL())
	must(t, err)
	defer conn.Close()
	move(t, single.Store, conn, 3)
	clustered := c.open("b", 1)
	if copies := clustered.output.CachedInfo().Config.Replicas; copies != 3 {
		t.Errorf("the restored store has %d copies", copies)
	}
	must(t, clustered.CopyBlob(ctx, unused, io.Discard))
	log := clustered.Log(shop)
	_, err = log.Latest(ctx)
	must(t, err)
	must(t, log.Verify(ctx)) // This leaves a message that is not for a backup.
	must(t, log.Append(ctx, entry("on the cluster", false), nil))
	must(t, clustered.CollectBlobs(ctx, time.Now(), MinGrace))
	must(t, clustered.CollectBlobs(ctx, time.Now().Add(2*MinGrace), MinGrace))

	server, err := StartEmbedded(t.TempDir())
	must(t, err)
	defer server.Close()
	move(t, clustered, server.Conn(), 1)
	back, err := Open(ctx, server.Conn(), c.keyFile)
	must(t, err)
	if texts, err := readBack(t, back.Log(shop)); !slices.Equal(texts, []string{used, "on the cluster"}) {
		t.Errorf("the log holds %q (%v)", texts, err)
	}
	must(t, back.CopyBlob(ctx, used, io.Discard))
	wantError(t, back.CopyBlob(ctx, unused, io.Discard), "no blob")
}
