package cli

import (
	"context"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/address"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
)

// updateFlags are what update and plan have in common, beyond planFlags.
type updateFlags struct {
	unset []string
	mend  bool
}

func (f *updateFlags) register(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.unset, "unset", nil, "put the input `KEY` back to its default; may be repeated")
	command.Flags().BoolVar(&f.mend, "mend", false, "take the stop, delete and remove_* of what exists from this template, not from the one that built it")
}

func (a *app) updateCommand() *cobra.Command {
	var given planFlags
	var more updateFlags
	var flags changeFlags
	command := &cobra.Command{
		Use:   "update NAME [PATH]",
		Short: "Give a deployment new inputs, a new template, or both",
		Long: "Give a deployment new inputs, a new template, or both. Inputs that are not given keep their values.\n" +
			"PATH may be a plan that `tutti plan --name NAME --out PATH` has saved.",
		Example: "  tutti update shop -i port=8081\n  tutti update shop ./shop --allow-replace",
		RunE: func(command *cobra.Command, args []string) error {
			path := optional(args, 1)
			switch saved, err := readPlanFile(command, path); {
			case err != nil:
				return err
			case saved != nil:
				return a.updateSaved(command, path, saved, args[0], flags)
			}
			c, err := a.changing(args[0], flags)
			if err != nil {
				return err
			}
			return c.withUpdate(path, "", given, more, func() error { return c.run(command) })
		},
	}
	given.register(command)
	more.register(command)
	return a.changeCommand(command, &flags)
}

// withUpdate makes the request an update, and calls use while its template is open.
// The path may be empty. The file private stays out of the package.
func (c *changing) withUpdate(path, private string, given planFlags, more updateFlags, use func() error) (err error) {
	update := &changev1.Update{Unset: more.unset, Mend: more.mend}
	c.request.Kind = &changev1.ChangeRequest_Update{Update: update}
	if given.compute.given() {
		if update.Options, err = given.compute.options(c.server); err != nil {
			return err
		}
	}
	if key, _, assigns := strings.Cut(path, "="); assigns {
		// It is likely an input that lost its -i, and may be a secret.
		if _, err := os.Stat(path); err != nil {
			return usagef("unexpected argument %q: an input is given as -i KEY=VALUE", key)
		}
	}
	if path != "" {
		warmed := c.warmUp()
		defer warmed()
		return c.withTemplate(path, given.inputs, func(t *template) error {
			warmed()
			c.template, update.Inputs = t, t.inputs
			if update.Package, err = c.packToRun(t, private); err != nil {
				return err
			}
			return use()
		})
	}
	if len(c.catalog)+len(c.profilePath) > 0 || c.trust != "" {
		return usagef("--catalog, --profile-path and --trust need a PATH: without one, the deployment keeps its template")
	}
	if update.Inputs, err = c.readInputs(given.inputs); err != nil {
		return err
	}
	return use()
}

// updateSaved reads the plan's template and inputs files again, for the orchestrator to compare.
func (a *app) updateSaved(command *cobra.Command, path string, saved *planFile, name string, flags changeFlags) error {
	if !command.Flags().Changed("project") {
		a.project = saved.Project
	}
	c, err := a.changing(name, flags)
	if err != nil {
		return err
	}
	c.request.Saved = saved.Sealed
	a.readAsPlanned(saved)
	return c.withUpdate(saved.Template, path, planFlags{inputs: inputFlags{files: saved.InputFiles}}, updateFlags{}, func() error {
		if saved.Piped {
			c.request.GetUpdate().Inputs = nil
		}
		return c.run(command)
	})
}

// warmUp has the embedded services read the deployment's model while the command parses the
// new template. The session is not to be used until the function that it returns has.
func (c *changing) warmUp() (wait func()) {
	var reading sync.WaitGroup
	if c.server == "" && c.openSession() == nil && !c.session.empty() {
		reading.Go(func() {
			// The change itself meets any error again, and reports it.
			_ = c.session.try(context.Background(), func(ctx context.Context, _ client) error {
				if host := c.session.host; host != nil {
					host.Preload(ctx, address.Deployment{Project: c.project, Name: c.request.GetName().GetName()})
				}
				return nil
			})
		})
	}
	return reading.Wait
}
