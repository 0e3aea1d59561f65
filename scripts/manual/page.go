package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// page writes one command's man page. Cobra's own generator prints flags as
// --name="" without their placeholders, and lists commands without saying what they do.
type page struct{ io.Writer }

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

// roff keeps text from being read as requests or escapes.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n\\&").Replace(text)
}

func (p page) section(title, body string) {
	if body != "" {
		fmt.Fprintf(p, ".SH %s\n%s\n", title, strings.TrimSuffix(body, "\n"))
	}
}

func item(term, text string) string {
	return fmt.Sprintf(".TP\n\\fB%s\\fP\n%s\n", roff(term), roff(text))
}

func (p page) write(command *cobra.Command, version string) {
	fmt.Fprintf(p, ".TH %s 1 \"\" \"Tutti %s\" \"Tutti manual\"\n.ad l\n.nh\n", strings.ToUpper(pageName(command)), version)
	p.section("NAME", pageName(command)+` \- `+roff(command.Short))
	synopsis := command.UseLine()
	if command.HasSubCommands() {
		synopsis = command.CommandPath() + " COMMAND"
	}
	p.section("SYNOPSIS", ".B\n"+roff(synopsis))
	p.section("DESCRIPTION", description(command.Long))
	p.section("COMMANDS", commands(command))
	p.section("OPTIONS", options(command.LocalFlags())+options(command.InheritedFlags()))
	if command.HasExample() {
		p.section("EXAMPLES", ".nf\n"+roff(command.Example)+"\n.fi")
	}
	p.section("SEE ALSO", related(command))
}

// description keeps the indented lines of a table apart.
func description(long string) string {
	var text strings.Builder
	for line := range strings.Lines(long) {
		if line = strings.TrimRight(line, "\n"); line == "" {
			text.WriteString(".PP\n")
			continue
		}
		if strings.TrimLeft(line, " \t") != line {
			text.WriteString(".br\n")
		}
		text.WriteString(roff(line) + "\n")
	}
	return text.String()
}

func commands(parent *cobra.Command) string {
	var list strings.Builder
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			list.WriteString(item(pageName(command)+"(1)", command.Short))
		}
	}
	return list.String()
}

func options(flags *pflag.FlagSet) string {
	var list strings.Builder
	flags.VisitAll(func(flag *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(flag)
		term := strings.TrimSpace("--" + flag.Name + " " + placeholder)
		if flag.Shorthand != "" {
			term = "-" + flag.Shorthand + ", " + term
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		list.WriteString(item(term, usage))
	})
	return list.String()
}

func related(command *cobra.Command) string {
	if !command.HasParent() {
		return roff("The manual is in share/tutti/docs, under the prefix that has this page.")
	}
	text := pageName(command.Parent()) + "(1)"
	if pageName(command) == "tutti-agent" {
		text += ", and tutti-agent(8) for the agent's own program"
	}
	return roff(text)
}
