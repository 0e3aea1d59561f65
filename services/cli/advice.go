package cli

import (
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// advise says how to go on from a run that has stopped short.
func (a *app) advise(screen *view.Screen, summary *modelv1.Summary, steps []*modelv1.StepStatus) {
	name := summary.GetName().GetName()
	var advice []view.Advice
	add := func(purpose, verb string, flags ...string) {
		advice = append(advice, view.Advice{Command: a.commandLine(verb, name, flags...), Purpose: purpose})
	}
	switch state := summary.GetState(); {
	case state == modelv1.RunState_RUN_STATE_RUNNING || state == modelv1.RunState_RUN_STATE_SUCCEEDED:
		return
	case slices.ContainsFunc(steps, isUnknown):
		add("run what is unknown again, and go on", "resume", "--retry")
		add("count it as done, and go on", "resume", "--skip")
	case state == modelv1.RunState_RUN_STATE_FAILED:
		add("see all output", "logs")
		add("run what failed again, as it was deployed, and go on", "resume")
		add("count it as done, and go on", "resume", "--skip")
		switch summary.GetWorkflow() {
		case modelv1.Workflow_WORKFLOW_DEPLOY, modelv1.Workflow_WORKFLOW_CHANGE:
			add("go on with a corrected template or inputs", "update", "[PATH]")
		case modelv1.Workflow_WORKFLOW_UNDEPLOY:
			add("go on with corrected scripts", "update", "PATH", "--mend")
		}
	default:
		add("go on", "resume")
	}
	switch {
	case summary.GetRunning() > 0:
		add("end the scripts that still run", "cancel")
	case summary.GetWorkflow() == modelv1.Workflow_WORKFLOW_CHANGE:
		if !slices.ContainsFunc(steps, isUnknown) {
			add("go back to the last revision that succeeded", "rollback")
		}
	case summary.GetWorkflow() != modelv1.Workflow_WORKFLOW_UNDEPLOY:
		add("remove what was built", "undeploy")
	default:
		add("remove the deployment whatever fails", "undeploy", "--force")
	}
	screen.Advise(advice...)
}

func isUnknown(step *modelv1.StepStatus) bool {
	return step.GetState() == modelv1.StepState_STEP_STATE_UNKNOWN
}

// commandLine returns a command about a deployment, ready to be pasted.
func (a *app) commandLine(verb, name string, flags ...string) string {
	flags = append(flags, a.connectionFlags()...)
	if strings.HasPrefix(name, "-") {
		return strings.Join(slices.Concat([]string{"tutti", verb}, flags, []string{"--", shellWord(name)}), " ")
	}
	return strings.Join(append([]string{"tutti", verb, shellWord(name)}, flags...), " ")
}

func shellWord(word string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/@+"
	if word != "" && strings.Trim(word, safe) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
