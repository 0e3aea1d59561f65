package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// AnyPort lets a server choose its port, so that tests never race for one.
const AnyPort = "127.0.0.1:0"

// Server is a running `tutti serve` or tutti-orchestrator.
type Server struct {
	*Process
	Address, HTTPAddress string
	// Token is the first admin token.
	Token string
	// DataDir holds the key and the token, and the store of a single server.
	DataDir string

	sandbox *Sandbox
	command []string
}

// Serve starts a single server on ports of its own, and waits until it answers.
// Its data is in a new folder, unless the flags have "--data", DIR.
func (s *Sandbox) Serve(flags ...string) *Server {
	s.tb.Helper()
	if !slices.Contains(flags, "--data") {
		flags = append([]string{"--data", filepath.Join(s.Dir, "server-"+strconv.Itoa(len(s.started)))}, flags...)
	}
	return s.StartServer(flags[slices.Index(flags, "--data")+1], append([]string{"tutti", "serve"}, flags...)...)
}

// StartServer runs a command that takes the flags of `tutti serve`, and whose key is in dir.
func (s *Sandbox) StartServer(dir string, command ...string) *Server {
	s.tb.Helper()
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Dir, dir)
	}
	server := &Server{Address: AnyPort, HTTPAddress: AnyPort, DataDir: dir, sandbox: s, command: command}
	server.start()
	// A server that was given a store has no such file.
	if token, err := os.ReadFile(filepath.Join(dir, "admin.token")); err == nil {
		server.Token = strings.TrimSpace(string(token))
	}
	return server
}

func (s *Server) start() {
	s.sandbox.tb.Helper()
	arguments := slices.Clone(s.command[1:])
	if !slices.Contains(arguments, "--listen") {
		arguments = append(arguments, "--listen", s.Address)
	}
	s.Process = s.sandbox.Start(s.command[0], append(arguments, "--http-listen", s.HTTPAddress)...)
	s.HTTPAddress = s.Await(`msg="serving HTTPS" address=(\S+)\s`)[1]
	s.Address = s.Await(`msg=listening address=(\S+)\s`)[1]
}

// Restart kills the server if it runs, and starts it again at the same addresses.
func (s *Server) Restart() {
	s.sandbox.tb.Helper()
	s.Kill()
	s.start()
}

// Use points the sandbox's commands at the server from now on, as its admin.
func (s *Server) Use() *Server {
	s.sandbox.Setenv("TUTTI_SERVER", s.Address)
	s.sandbox.Setenv("TUTTI_TOKEN", s.Token)
	return s
}

// Tutti runs one command against the server, as its admin.
func (s *Server) Tutti(arguments ...string) Result {
	s.sandbox.tb.Helper()
	return s.StartAs(s.Token, arguments...).Wait()
}

// StartAs starts one command against the server, with a token.
func (s *Server) StartAs(token string, arguments ...string) *Process {
	s.sandbox.tb.Helper()
	return s.sandbox.startWith([]string{"TUTTI_SERVER=" + s.Address, "TUTTI_TOKEN=" + token}, "tutti", arguments...)
}
