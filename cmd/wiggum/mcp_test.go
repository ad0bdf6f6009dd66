package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheMCPServerAnswersTheSDKsClient(t *testing.T) {
	enterShop(t)
	server := exec.Command("wiggum", "mcp", "-C", "CLONE", "--test", "echo error: 41 is not 42&& exit 1")
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil))
	if err := os.WriteFile("clean.sh", []byte("#!/bin/sh\nrm -rf /\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	unasked := map[string]bool{}
	for tool, err := range session.Tools(t.Context(), nil) {
		unasked[must(tool, err).Name] = true
	}
	type arguments map[string]string
	for _, c := range []struct {
		tool    string
		with    arguments
		says    string
		refused bool
	}{
		{"check", nil, `"verdict":"ABORT"`, false},
		{"check", arguments{"title": "Sweep the scripts"}, `"triage-ratio":"block"`, false},
		{"step", nil, "`error: 41 is not 42`", false},
		{"step", arguments{"test": "exit 0"}, "test", true},
		{"step", nil, `"iteration":2`, false},
		{"next", arguments{"component": "claude"}, `"action":"start"`, false},
		{"next", arguments{"component": "nobody"}, "known: summariser, claude", true},
		{"brief", arguments{"component": "claude"}, "You have no open pull request", false},
		{"explain", arguments{"rule": "no-reruns"}, "# no-reruns", false},
		{"explain", arguments{"rule": "zebra"}, "file-list", true},
	} {
		if c.with == nil {
			c.with = arguments{}
		}
		result := must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: c.tool, Arguments: c.with}))
		text, _ := result.Content[0].(*sdk.TextContent)
		if result.IsError != c.refused || !strings.Contains(text.Text, c.says) {
			t.Errorf("%s %v: error %t, %s", c.tool, c.with, result.IsError, text.Text)
		}
		delete(unasked, c.tool)
	}
	if err := session.Close(); err != nil || len(unasked) > 0 {
		t.Errorf("the server ended with %v; untested tools: %v", err, unasked)
	}
}
