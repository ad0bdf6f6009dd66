// Package mcp offers wiggum's commands to an agent as tools of the Model Context Protocol.
package mcp

import (
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/explain"
	"github.com/wiggum/wiggum/internal/loop"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/internal/version"
)

// Commands are what the tools call.
type Commands struct {
	Check func(context.Context, Description) (health.Result, error)
	// Step takes nothing from the caller. Even a base would let it choose the policy, and so the command.
	Step  func(context.Context) (loop.Result, error)
	Next  func(context.Context, Lane) (status.Advice, error)
	Brief func(context.Context, Lane) (string, error)
}

// Description is what a pull request would say.
type Description struct {
	Title string `json:"title,omitempty" jsonschema:"the pull request's title; by default the first commit's subject"`
	Body  string `json:"body,omitempty" jsonschema:"the pull request's description; by default the commit messages"`
}

// Lane says who asks.
type Lane struct {
	Component string `json:"component,omitempty" jsonschema:"your name under components in amygdala.yml, such as claude"`
	Repo      string `json:"repo,omitempty" jsonschema:"the repository on GitHub as OWNER/REPO; by default this clone's"`
}

type ruleName struct {
	Rule string `json:"rule" jsonschema:"a rule's name, or the id of a finding"`
}

const instructions = "wiggum decides whether your work may be merged unread. Read `brief` first. Call `step` after each piece of work " +
	"and `check` before you open a pull request, and cure each blocking finding as its fix says. Only PROCEED merges."

// Serve answers on standard input and output until the client closes them.
func Serve(ctx context.Context, commands Commands) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "wiggum", Version: version.String()}, &sdk.ServerOptions{Instructions: instructions})
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true}
	add(server, &sdk.Tool{
		Name: "check", Annotations: readOnly,
		Description: "Judge the working tree, uncommitted and untracked work included, as its pull request would be judged. " +
			"It runs no test. Gives the verdict, who acts next, and each finding with its fix.",
	}, asJSON(commands.Check))
	add(server, &sdk.Tool{
		Name: "step",
		Description: "Run the project's own test and lint commands and judge the working tree, as one round of your loop. " +
			"Gives the verdict, the failing tests, the plan's next task, and whether the work is done.",
	}, asJSON(func(ctx context.Context, _ struct{}) (loop.Result, error) { return commands.Step(ctx) }))
	add(server, &sdk.Tool{
		Name: "next", Annotations: readOnly,
		Description: "Ask for the one thing to do now: stop, repair the default branch, fix one of your pull requests, wait, or start a task.",
	}, asJSON(commands.Next))
	add(server, &sdk.Tool{
		Name: "brief", Annotations: readOnly,
		Description: "Read what is expected of you here: the rules in force, and given your name your standing and open work.",
	}, commands.Brief)
	add(server, &sdk.Tool{
		Name: "explain", Annotations: readOnly,
		Description: "Read what a rule blocks and notes. The rules are " + strings.Join(explain.Names(), ", ") + ".",
	}, func(_ context.Context, name ruleName) (string, error) {
		page, err := explain.Rule(name.Rule)
		return page.String(), err
	})
	if err := server.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil // A signal is how many clients end a server.
}

// add offers a tool that answers in text. A verdict of any kind is an answer; only "could not run" is an error.
func add[In any](server *sdk.Server, tool *sdk.Tool, answer func(context.Context, In) (string, error)) {
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		text, err := answer(ctx, in)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil, err
	})
}

func asJSON[In, Out any](command func(context.Context, In) (Out, error)) func(context.Context, In) (string, error) {
	return func(ctx context.Context, in In) (string, error) {
		out, err := command(ctx, in)
		if err != nil {
			return "", err
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(out)
		return text.String(), err
	}
}
