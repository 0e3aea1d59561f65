//go:build e2e

package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/test/harness"
)

// smallDisk mounts a file system at a folder. Fill takes all its room, until free is called.
func smallDisk(t *testing.T, folder string) (fill func() (free func())) {
	t.Helper()
	harness.Check(t, os.MkdirAll(folder, 0o700))
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=48m,mode=0700"); err != nil {
		harness.Missing(t, "the right to mount a tmpfs")
	}
	t.Cleanup(func() { harness.Check(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
	return func() func() {
		ballast := filepath.Join(folder, "ballast")
		if err := os.WriteFile(ballast, make([]byte, 48<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
		return func() { harness.Check(t, os.Remove(ballast)) }
	}
}

func TestFullDiskUnderTheStore(t *testing.T) {
	for name, folder := range map[string]string{"the whole home": "", "the store alone": "store"} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			fill, r := smallDisk(t, filepath.Join(s.Home, folder)), chain(s, "shop")
			release := r.Hold("db/start")
			deploy := s.Start("tutti", "deploy", "shop", "--name", "shop")
			r.Await("begin db/start")
			free := fill()
			release()
			complaint := "the disk that holds " + filepath.Join(s.Home, "store") + " is full"
			deploy.Wait().Exits(1).Says(complaint, "tutti resume")
			s.Tutti("resume", "shop").Exits(1).Says(complaint)

			free()
			s.Tutti("resume", "shop").Exits(0)
			r.Ran(up...)
		})
	}
}

func TestFullDiskUnderAServer(t *testing.T) {
	s := harness.New(t)
	data := filepath.Join(s.Dir, "data")
	fill, r := smallDisk(t, data), chain(s, "shop")
	s.Serve("--data", data).Use().Agent("--pool", "orchestrator")
	release := r.Hold("db/start")
	deploy := s.Start("tutti", "deploy", "shop", "--name", "shop")
	r.Await("begin db/start")
	free := fill()
	release()
	complaint := "the disk that holds " + filepath.Join(data, "store") + " is full"
	deploy.Wait().Exits(1).Says(complaint)
	s.Tutti("deploy", "shop", "--name", "other").Exits(1).Says(complaint)
	s.Tutti("status", "shop").Exits(0)
	s.Tutti("backup", "rescue.backup").Exits(0)

	free()
	s.Tutti("resume", "shop").Exits(0)
	r.Ran(up...)
}

func TestFullDiskUnderTheJournal(t *testing.T) {
	s := harness.New(t)
	fill := smallDisk(t, filepath.Join(s.Home, "agent"))
	// Enough operations to outgrow the journal's last block.
	template, scripts := "tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n    n0: {type: Root}\n", []string{}
	for i := 1; i <= 25; i++ {
		template += fmt.Sprintf("    n%d: {type: Root, requirements: [dependency: n%d], interfaces: {Standard: {operations: {create: n%[1]d.sh}}}}\n", i, i-1)
		scripts = append(scripts, fmt.Sprint("n", i))
		s.Write(fmt.Sprintf("long/n%d.sh", i), nil)
	}
	s.Write("long/service.yaml", []byte(strings.ReplaceAll(template, "Root", "tosca.nodes.Root")))
	r := s.Record("long")
	release := r.Hold("n1")
	deploy := s.Start("tutti", "deploy", "long", "--name", "long")
	r.Await("begin n1")
	free := fill()
	release()
	deploy.Wait().Exits(1).Says(filepath.Join(s.Home, "agent"), "no space left on device")

	free()
	s.Tutti("resume", "long").Exits(0)
	r.Ran(scripts...)
}

func TestFullDiskUnderTheWorkingDirectory(t *testing.T) {
	s := harness.New(t)
	fill := smallDisk(t, filepath.Join(s.Home, "agent"))
	chain(s, "first")
	s.Tutti("deploy", "first", "--name", "first").Exits(0)
	r, free := chain(s, "shop"), fill()
	s.Tutti("deploy", "shop", "--name", "shop").Exits(1).Says(filepath.Join(s.Home, "agent"), "no space left on device")

	free()
	s.Tutti("resume", "shop").Exits(0)
	r.Ran(up...)
}

// With its agent gone, the keeper has only the disk to leave a result on.
func TestFullDiskUnderTheKeeper(t *testing.T) {
	s := harness.New(t)
	fill, r := smallDisk(t, filepath.Join(s.Home, "agent")), chain(s, "shop")
	release := r.Hold("db/start")
	deploy := s.Start("tutti", "deploy", "shop", "--name", "shop")
	r.Await("begin db/start")
	deploy.Kill()
	free := fill()
	release()
	r.Await("end db/start")
	harness.Eventually(t, "only the keeper to be left", func() bool { return len(s.Residents()) == 1 })

	free()
	s.Tutti("resume", "shop").Exits(0)
	r.Ran(up...)
}

// Another program can fill the disk between the store's look at it and its write.
func TestStoreRecoversFromAWriteThatFailed(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	fill := smallDisk(t, folder)
	server, err := store.StartEmbedded(folder)
	harness.Check(t, err)
	defer server.Close()
	s, err := store.Open(ctx, server.Conn(), filepath.Join(t.TempDir(), "key"))
	harness.Check(t, err)
	before, err := s.PutMessage(ctx, wrapperspb.String("before"))
	harness.Check(t, err)

	free := fill()
	harness.Check(t, server.Conn().Publish("tutti.blob.part.UNCHECKED.0", make([]byte, 100<<10)))
	harness.Eventually(t, "the write to fail", func() bool {
		_, err := server.Conn().Request("tutti.blob.part.UNCHECKED.1", nil, time.Second/2)
		return err != nil
	})
	free()

	harness.Eventually(t, "the store to take writes again", func() bool {
		return s.Alone(ctx, func(ctx context.Context) error {
			_, err := s.PutMessage(ctx, wrapperspb.String("after"))
			return err
		}) == nil
	})
	var kept wrapperspb.StringValue
	if harness.Check(t, s.GetMessage(ctx, before, &kept)); kept.GetValue() != "before" {
		t.Errorf("the earlier blob reads %q", kept.GetValue())
	}
}
