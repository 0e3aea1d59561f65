package view

import (
	"maps"
	"slices"
	"strings"

	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
)

// Accounts prints a table of accounts with providers.
func (s *Screen) Accounts(accounts []*accountv1.Account) {
	rows := [][]cell{heading("NAME", "TYPE", "CHANGED", "SETTINGS")}
	for _, account := range accounts {
		var settings []string
		for _, name := range slices.Sorted(maps.Keys(account.GetSettings())) {
			text := account.GetSettings()[name]
			if strings.Contains(text, "\n") {
				text = "(text)"
			}
			settings = append(settings, name+"="+text)
		}
		for _, name := range account.GetSecrets() {
			settings = append(settings, name+"=(secret)")
		}
		rows = append(rows, []cell{
			{plain, account.GetName()},
			{plain, account.GetType()},
			{plain, ago(account.GetChanged())},
			{plain, strings.Join(settings, " ")},
		})
	}
	s.table(rows)
}
