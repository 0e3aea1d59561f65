// Command tutti validates, plans and deploys TOSCA service templates.
package main

import (
	"os"

	"github.com/tutti-tosca/tutti/services/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
