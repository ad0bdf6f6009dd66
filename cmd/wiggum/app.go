package main

import (
	"cmp"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/app"
)

func appCommand() *cobra.Command {
	create := appCreateCommand()
	cmd := &cobra.Command{
		Use: "app", Short: "Set up the GitHub App", Example: create.Example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(create)
	return cmd
}

func appCreateCommand() *cobra.Command {
	var r app.Registration
	var port uint16
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "create --url URL",
		Short: "Register your own GitHub App, with the least permissions",
		Long: "Serves a page on this machine that leads through GitHub's form. It then saves the App's key in\n" +
			"wiggum-app.pem and the settings for `wiggum serve` in wiggum-app.env, both with mode 0600.",
		Example: "  wiggum app create --url https://wiggum.example.com --org acme",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r.APIURL = setting("GITHUB_API_URL", "")
			r.Name = cmp.Or(r.Name, fmt.Sprintf("wiggum-%.27s", cmp.Or(r.Org, "app")))
			listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
			if err != nil {
				return fmt.Errorf("--port: %w", err)
			}
			created, err := app.Create(cmd.Context(), listener, r, func(address string) {
				fmt.Fprintf(cmd.ErrOrStderr(), "Open this in a browser that is signed in to GitHub:\n\n  %s\n\n", address)
			})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, created)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Registered %s (App %d). Keep these out of git:\n  %s\n  %s\n\nNext:\n"+
				"  1. Start it:    set -a; . %q; set +a; wiggum serve\n  2. Install it:  %s\n",
				created.Slug, created.ID, created.KeyFile, created.EnvFile, created.EnvFile, created.InstallURL)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&r.URL, "url", "", "where GitHub will reach the server")
	flags.StringVar(&r.Org, "org", "", "the organization that will own the App (default: your own account)")
	flags.StringVar(&r.Name, "name", "", "its name, unique on GitHub (default wiggum-ORG)")
	flags.BoolVar(&r.Public, "public", false, "let other accounts install it")
	flags.StringVar(&r.Dir, "dir", ".", "the folder for its secrets")
	flags.Uint16Var(&port, "port", 0, "the page's port, for an SSH tunnel (default: any free one)")
	jsonFlag(cmd, &asJSON)
	return cmd
}
