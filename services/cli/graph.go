package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/diagram"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func (a *app) graphCommand() *cobra.Command {
	var flags planFlags
	var format string
	var normalized bool
	command := &cobra.Command{
		Use:   "graph NAME|PATH",
		Short: "Draw a deployment or a template",
		Long:  "Draw a deployment or a template, as DOT, Mermaid or SVG. SVG needs Graphviz's dot.",
		RunE: func(command *cobra.Command, args []string) error {
			if !slices.Contains([]string{"dot", "mermaid", "svg"}, format) {
				return usagef("--format must be dot, mermaid or svg, not %q", format)
			}
			draw := func(d *diagram.Diagram) error { return a.draw(command.Context(), d, format) }
			if normalized {
				if flags.inputs.given() {
					return usagef("--normalized takes no inputs: it draws the template before they are applied")
				}
				return a.withTemplate(args[0], inputFlags{}, func(t *template) error { return draw(diagram.OfTemplate(t.Template)) })
			}
			return a.withSubject(command, args[0], "", &flags, func(s subject) error {
				switch {
				case s.model != nil:
					return draw(diagram.OfModel(s.model, s.status))
				case slices.ContainsFunc(s.diagnostics, isFault):
					a.findings.Add(s.diagnostics...)
					return a.settle()
				}
				a.stderr.Sayf("Some inputs have no value, so this is the template as written, and not its instances.")
				return draw(diagram.OfTemplate(s.template))
			})
		},
	}
	flags.register(command)
	a.registerServer(command)
	command.Flags().StringVar(&format, "format", "dot", "print `dot|mermaid|svg`")
	command.Flags().BoolVar(&normalized, "normalized", false, "draw the template as written, with its dangling requirements open")
	return command
}

// isFault reports an error other than the lack of an input.
func isFault(d *modelv1.Diagnostic) bool {
	return d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR && diag.Code(d.GetCode()) != diag.MissingInput
}

func (a *app) draw(ctx context.Context, d *diagram.Diagram, format string) (err error) {
	a.showFindings()
	switch format {
	case "mermaid":
		_, err = io.WriteString(a.stdout, d.Mermaid())
	case "dot":
		_, err = io.WriteString(a.stdout, d.DOT())
	default:
		err = renderSVG(ctx, a.stdout, d.DOT())
	}
	return err
}

// renderSVG runs Graphviz as a program, because linking it would slow the start of every command.
func renderSVG(ctx context.Context, w io.Writer, dot string) error {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "dot", "-Tsvg")
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(dot), w, &complaint
	switch err := command.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("SVG needs the program dot: install Graphviz, or use --format dot or --format mermaid")
	case err != nil:
		return fmt.Errorf("dot: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return nil
}
