package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/registry/plugins"
)

func (a *app) pluginListCommand() *cobra.Command {
	var reference bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the built-in and the installed plugins, without starting the installed ones",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := builtinPlugins(cmd.Context())
			if err != nil {
				return err
			}
			if reference {
				return writeReference(a.stdout, all)
			}
			all = a.withInstalled(all)
			rows := [][]string{{"name", "kind", "origin", "summary"}}
			for _, p := range all {
				rows = append(rows, []string{p.Name, p.Kind, p.Origin, p.Summary})
			}
			return a.print(all, func(w io.Writer) error { return text.Columns(w, "", rows) })
		},
	}
	cmd.Flags().BoolVar(&reference, "reference", false, "print the built-in plugins and their params as Markdown")
	return cmd
}

func (a *app) withInstalled(all []*plugins.Plugin) []*plugins.Plugin {
	installed := plugins.Installed()
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		for _, file := range installed[name] {
			if slices.ContainsFunc(all, func(p *plugins.Plugin) bool { return p.Name == name }) {
				a.notef("%s clashes with another plugin of that name, and neither can be used; rename or remove one", text.Line(file))
			}
			all = append(all, &plugins.Plugin{Name: name, Origin: file, Summary: "see `linklab plugin show " + name + "`"})
		}
	}
	return all
}

func writeReference(w io.Writer, builtins []*plugins.Plugin) error {
	var page strings.Builder
	page.WriteString("# Plugin reference\n\nThe built-in plugins. `linklab plugin list --reference` writes this page from their schemas.\n")
	for _, p := range builtins {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\nKind: %s. Calls: %s. Fit depends on: %s.\n", p.Name, text.Markdown(p.Summary), p.Kind, p.AllCalls(), p.Declared())
		for i, param := range p.Params() {
			if i == 0 {
				page.WriteString("\n| param | takes | default | meaning |\n|---|---|---|---|\n")
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", param.Name, text.Markdown(param.Takes), text.Markdown(param.Default), text.Markdown(param.Description))
		}
	}
	_, err := io.WriteString(w, page.String())
	return err
}
