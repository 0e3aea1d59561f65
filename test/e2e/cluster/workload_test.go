//go:build e2e

package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/test/harness"
)

// lifetime only turns a run that is stuck into a failure.
const lifetime = 3 * time.Minute

// user runs tutti against some orchestrators. It returns errors, and does not end the
// test, as many users work at once. No command may fail, whatever the faults.
type user struct {
	program, dir string
	environment  []string
	records      recordFile
}

func (u user) tutti(ctx context.Context, arguments ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, u.program, arguments...)
	command.Dir, command.Env, command.Stderr = u.dir, u.environment, &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("tutti %s: %w\n%s", strings.Join(arguments, " "), err, &stderr)
	}
	return out, err
}

// begin returns once Tutti has accepted a workflow.
func (u user) begin(ctx context.Context, name, workflow string) error {
	arguments := []string{"undeploy", name, "--detach"}
	if workflow == "deploy" {
		arguments = []string{"deploy", "shop", "--name", name, "-i", "name=" + name, "--detach"}
		for _, host := range hosts {
			arguments = append(arguments, "--host", host+"="+host)
		}
	}
	if err := u.records.add(requested, name, workflow); err != nil {
		return err
	}
	if _, err := u.tutti(ctx, arguments...); err != nil {
		return err
	}
	return u.records.add(accepted, name, workflow)
}

// finish waits until a workflow has succeeded. Unless a step is unknown it only
// reads, so that it cannot prod a run that Tutti has forgotten.
func (u user) finish(ctx context.Context, name, workflow string) error {
	gone := func(err error) bool {
		return workflow == "undeploy" && err != nil && strings.Contains(err.Error(), "there is no deployment")
	}
	for {
		if _, err := u.tutti(ctx, "logs", name, "--follow"); err != nil && !gone(err) {
			out, _ := u.tutti(context.WithoutCancel(ctx), "status", name)
			return fmt.Errorf("%w%s", err, out)
		}
		var status harness.Status
		out, err := u.tutti(ctx, "status", name, "--format", "json")
		if err == nil {
			err = json.Unmarshal(out, &status)
		}
		switch {
		case gone(err), err == nil && status.Summary.State == "succeeded" && workflow == "deploy":
			return u.records.add(finished, name, workflow)
		case err != nil:
			return err
		}
		unknown := slices.IndexFunc(status.Steps, func(step harness.Step) bool { return step.State == "unknown" })
		if unknown < 0 {
			return fmt.Errorf("the %s of %s stopped short: %s", workflow, name, out)
		}
		if err := u.settle(ctx, name, status.Steps[unknown].ID); err != nil {
			return err
		}
	}
}

// settle does for an unknown step what an operator would: look at what its script did.
func (u user) settle(ctx context.Context, name, step string) error {
	operation := strings.Replace(step, "_0:Standard", "", 1)
	records, err := u.records.read()
	if err := errors.Join(err, u.records.add(settled, name, operation)); err != nil {
		return err
	}
	remedy := "--retry"
	if slices.ContainsFunc(records, func(r record) bool { return r.event == ended && r.deployment == name && r.what == operation }) {
		remedy = "--skip"
	}
	_, err = u.tutti(ctx, "resume", name, remedy, "--detach")
	return err
}

// seeThrough waits for a deploy that has been accepted, and then undeploys.
func (u user) seeThrough(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, lifetime)
	defer cancel()
	if err := u.finish(ctx, name, "deploy"); err != nil {
		return err
	}
	if err := u.begin(ctx, name, "undeploy"); err != nil {
		return err
	}
	return u.finish(ctx, name, "undeploy")
}

// work deploys and undeploys, one deployment after another, until it is told to stop.
func (u user) work(ctx context.Context, prefix string, stop <-chan struct{}) error {
	for n := 1; ; n++ {
		select {
		case <-stop:
			return nil
		default:
		}
		name := fmt.Sprintf("%s-%d", prefix, n)
		if err := u.begin(ctx, name, "deploy"); err != nil {
			return err
		}
		if err := u.seeThrough(ctx, name); err != nil {
			return err
		}
	}
}
