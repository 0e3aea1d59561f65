// Command readyaml reads a file into yaml.v3's nodes, and does nothing else. It
// is the floor that the benchmarks compare Tutti with.
package main

import (
	"log"
	"os"

	"gopkg.in/yaml.v3"
)

func main() {
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = yaml.Unmarshal(data, &yaml.Node{})
	}
	if err != nil {
		log.Fatal(err)
	}
}
