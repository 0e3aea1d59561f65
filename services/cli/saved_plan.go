package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tutti-tosca/tutti/services/cli/view"
)

const (
	// planFileHeader is the first line of a saved plan. JSON follows it.
	planFileHeader = "tutti plan 1\n"
	maxPlanFile    = 256 << 20
)

// planFile is a saved plan. It says in clear only where to read the template again.
type planFile struct {
	Project     string   `json:"project"`
	Name        string   `json:"name"`
	Template    string   `json:"template"`
	ProfilePath []string `json:"profile_path,omitempty"`
	Catalog     []string `json:"catalog,omitempty"`
	Trust       string   `json:"trust,omitempty"`
	InputFiles  []string `json:"input_files,omitempty"`
	// Change means that it updates a deployment. Then it may have no template.
	Change bool `json:"change,omitempty"`
	// Piped means that some inputs came from what cannot be read twice.
	Piped bool `json:"piped,omitempty"`
	// Sealed has the inputs, the options and the digests. Only the orchestrator can open it.
	Sealed []byte `json:"sealed"`
}

// openPlanFile returns the rest of a saved plan, or nil if path is anything else.
func openPlanFile(path string) *os.File {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	header := make([]byte, len(planFileHeader))
	if _, err := io.ReadFull(file, header); err != nil || string(header) != planFileHeader {
		_ = file.Close()
		return nil
	}
	return file
}

// readPlanFile returns nil if path is not a saved plan.
func readPlanFile(command *cobra.Command, path string) (*planFile, error) {
	file := openPlanFile(path)
	if file == nil {
		return nil, nil
	}
	defer file.Close()
	var refusal error
	command.Flags().Visit(func(flag *pflag.Flag) {
		if command.InheritedFlags().Lookup(flag.Name) == nil && !slices.Contains([]string{"name", "server", "token-file", "project", "detach", "format", "allow-replace", "yes"}, flag.Name) {
			refusal = usagef("--%s cannot change a saved plan: give it to `tutti plan`", flag.Name)
		}
	})
	saved := &planFile{}
	if err := json.NewDecoder(bufio.NewReader(io.LimitReader(file, maxPlanFile))).Decode(saved); err != nil || len(saved.Sealed) == 0 {
		return nil, fmt.Errorf("the saved plan %s is damaged", path)
	}
	return saved, refusal
}

// checkPlanOutput lets a plan replace nothing but an earlier plan.
func checkPlanOutput(path string) error {
	if file := openPlanFile(path); file != nil {
		return file.Close()
	}
	if info, err := os.Stat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return usagef("%s exists and is not a saved plan; name another file with --out", path)
	}
	return nil
}

// savePlan writes the file that --out names, if any, and says which command runs it.
func (a *app) savePlan(flags *planCommandFlags, saved planFile, command string) error {
	if flags.out == "" {
		return nil
	}
	saved.Name = flags.name
	if err := a.writePlanFile(flags.out, saved, flags.inputs); err != nil {
		return err
	}
	a.document["file"] = flags.out
	a.narration().Advise(view.Advice{Command: command, Purpose: "run exactly this plan"})
	return nil
}

// writePlanFile records absolute paths, so the plan can be deployed from any folder.
func (a *app) writePlanFile(path string, saved planFile, inputs inputFlags) error {
	var failure error
	absolute := func(paths ...string) (all []string) {
		for _, path := range paths {
			path, err := filepath.Abs(path)
			all, failure = append(all, path), cmp.Or(failure, err)
		}
		return all
	}
	saved.Project, saved.ProfilePath, saved.Catalog = a.project, absolute(a.profilePath...), absolute(a.catalog...)
	if a.trust != "" {
		saved.Trust = absolute(a.trust)[0]
	}
	if saved.Template != "" {
		saved.Template = absolute(saved.Template)[0]
	}
	for _, file := range inputs.files {
		resolved, _ := filepath.EvalSymlinks(file)
		if info, err := os.Stat(resolved); err == nil && info.Mode().IsRegular() {
			saved.InputFiles = append(saved.InputFiles, absolute(resolved)...)
		} else {
			saved.Piped = true
		}
	}
	data, err := json.MarshalIndent(saved, "", "  ")
	if err := cmp.Or(failure, err); err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s%s\n", planFileHeader, data), 0o600)
}
