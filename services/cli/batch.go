package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
)

// batchFlag is --batch. Zero leaves it to the orchestrator.
type batchFlag uint32

const wholeBatch = ^batchFlag(0)

func (f *batchFlag) register(command *cobra.Command) {
	command.Flags().Var(f, "batch", "change `N` instances of a template at a time, or all")
}

func (f *batchFlag) Type() string { return "N" }

func (f *batchFlag) String() string { return strconv.FormatUint(uint64(max(*f, 1)), 10) }

func (f *batchFlag) Set(text string) error {
	if text == "all" {
		*f = wholeBatch
		return nil
	}
	size, err := strconv.ParseUint(text, 10, 32)
	if err != nil || size == 0 {
		return errors.New("it must be a number from 1 up, or all")
	}
	*f = batchFlag(size)
	return nil
}
