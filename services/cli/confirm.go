package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// interactive reports whether there is a user to ask.
func interactive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// confirm asks a question, and fails unless the answer is yes.
func (a *app) confirm(ctx context.Context, question string) error {
	return a.expectAnswer(ctx, question+" [y/N]", "y", "yes")
}

// expectAnswer fails unless the user answers a prompt with one of some words.
func (a *app) expectAnswer(ctx context.Context, prompt string, words ...string) error {
	fmt.Fprintf(a.stderr, "%s ", prompt)
	answers := make(chan string, 1)
	go func() {
		// The end of input is a no.
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case <-ctx.Done():
		a.stderr.Sayf("")
		return ctx.Err()
	case answer := <-answers:
		if !slices.Contains(words, answer) {
			return errors.New("not confirmed, so nothing was changed")
		}
		return nil
	}
}
