// Command tutti-parser runs the parser as a service of its own.
package main

import (
	"os"

	"google.golang.org/grpc"

	parserv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/parser/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/stateless"
	"github.com/tutti-tosca/tutti/services/parser"
)

func main() {
	os.Exit(stateless.Main(stateless.Service{
		Role: pki.Parser, Caller: pki.Processor, Listen: ":7441",
		Register: func(server *grpc.Server, _ stateless.Dial) error {
			parserv1.RegisterParserServiceServer(server, parser.New())
			return nil
		},
	}))
}
