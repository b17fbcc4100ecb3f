package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
)

func (c *console) pluginListCommand() *cobra.Command {
	var reference bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the built-in and the installed plugins, without starting the installed ones",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if reference {
				return printReference(cmd.Context(), c.stdout)
			}
			all, err := c.app.ListPlugins(cmd.Context())
			if err != nil {
				return err
			}
			rows := [][]string{{"name", "kind", "origin", "summary"}}
			for _, p := range all {
				rows = append(rows, []string{p.Name, p.Kind, p.Origin, p.Summary})
			}
			return c.print(all, func(w io.Writer) error { return text.Columns(w, "", rows) })
		},
	}
	cmd.Flags().BoolVar(&reference, "reference", false, "print the built-in plugins and their params as Markdown")
	return cmd
}

func printReference(ctx context.Context, w io.Writer) error {
	builtins, err := app.BuiltinPlugins(ctx)
	if err != nil {
		return err
	}
	var page strings.Builder
	page.WriteString("# Plugin reference\n\nThe built-in plugins. " +
		"`linklab plugin list --reference` writes this page from their schemas.\n" +
		"The column \"searched\" has the values that [a search](tuning.md) tries.\n")
	for _, p := range builtins {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\nKind: %s. Calls: %s. Fit depends on: %s.\n",
			p.Name, text.Markdown(p.Summary), p.Kind, p.AllCalls(), p.Declared())
		searched := searchedValues(p)
		for i, param := range p.Params() {
			if i == 0 {
				page.WriteString("\n| param | takes | default | searched | meaning |\n|---|---|---|---|---|\n")
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", param.Name, text.Markdown(param.Takes),
				text.Markdown(param.Default), text.Markdown(searched[param.Name]), text.Markdown(param.Description))
		}
	}
	_, err = io.WriteString(w, page.String())
	return err
}
