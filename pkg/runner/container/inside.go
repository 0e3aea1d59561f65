package container

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/checkout"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/outcome"
	"github.com/tutti-tosca/tutti/pkg/runner"
)

// outputSize is how much output is passed on at a time.
const outputSize = 256 << 10

// Inside is the process that runs one task in a container. It reads the task from
// standard input, where anything more, or the end, is a request to stop. Standard
// output carries the script's output, and standard error the result.
func Inside(runners map[string]runner.Runner) error {
	input, task := bufio.NewReader(os.Stdin), &modelv1.Task{}
	if err := (protodelim.UnmarshalOptions{MaxSize: -1}).UnmarshalFrom(input, task); err != nil {
		return err
	}
	// The files were made fit for use on the host.
	files := checkout.New(home, func(string, string) error { return nil })
	handle, err := start(runners, task, files)
	if err != nil {
		return answer(outcome.NeverStarted(fmt.Errorf("in the container, %w", errors.Join(err, files.Leave(theTask)))))
	}
	go func() {
		_, _ = input.ReadByte()
		handle.Stop()
	}()
	if err := passOutput(handle, os.Stdout); err != nil {
		handle.Stop()
		return err
	}
	result := handle.Result()
	if err := files.Leave(theTask); err != nil {
		// The result stands, and the next task tries again.
		fmt.Println("tutti: cannot tidy the working directory:", err)
	}
	result.Tail, result.Elapsed = nil, nil // The keeper outside has them.
	return errors.Join(handle.Release(), answer(result))
}

func start(runners map[string]runner.Runner, task *modelv1.Task, files *checkout.Checkout) (runner.Handle, error) {
	r := runners[task.GetRunner()]
	if r == nil {
		return nil, fmt.Errorf("there is no runner %q", task.GetRunner())
	}
	if err := receivePackage(files, task); err != nil {
		return nil, err
	}
	record := filepath.Join(StateDir, address.TaskOf(task.GetId()).String())
	begin, err := r.Probe(context.Background(), runner.Job{Task: task, Directory: runner.ContainerDirectory, Record: record})
	if err != nil {
		return nil, err
	}
	return begin()
}

// passOutput passes a job's output on until the job has ended.
func passOutput(handle runner.Handle, to io.Writer) error {
	var offset int64
	for ended := false; ; {
		data, err := handle.Output(offset, outputSize)
		if err != nil || ended && len(data) == 0 {
			return err
		}
		if _, err := to.Write(data); err != nil {
			return err
		}
		if offset += int64(len(data)); len(data) > 0 {
			continue
		}
		select {
		case <-handle.Printed():
		case <-handle.Done():
			ended = true
		}
	}
}

func answer(result *modelv1.Result) error {
	encoded, err := proto.Marshal(result)
	if err == nil {
		_, err = os.Stderr.Write(encoded)
	}
	return err
}
