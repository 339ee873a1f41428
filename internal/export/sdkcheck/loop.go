// Package sdkcheck holds exported tools, and the agent loop that the docs print, against Anthropic's Go SDK.
// It is a module of its own, so that mcptrim neither depends on the SDK nor waits for it to compile.
package sdkcheck

import (
	"context"
	"encoding/json"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

// Run answers a prompt. tools is the output of `mcptrim export`, and call stands for your MCP client.
func Run(ctx context.Context, client anthropic.Client, tools json.RawMessage, prompt string,
	call func(name string, input json.RawMessage) (text string, failed bool),
) (*anthropic.Message, error) {
	request := anthropic.MessageNewParams{
		Model: "claude-sonnet-5", MaxTokens: 4096,
		Messages:     []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(prompt))},
		CacheControl: anthropic.NewCacheControlEphemeralParam(), // caches the conversation as it grows
	}
	for {
		reply, err := client.Messages.New(ctx, request, option.WithJSONSet("tools", tools))
		if err != nil {
			return nil, err
		}
		if reply.Container.ID != "" { // a waiting script resumes only in its own container
			request.Container.OfString = anthropic.String(reply.Container.ID)
		}
		request.Messages = append(request.Messages, reply.ToParam())
		switch reply.StopReason {
		case anthropic.StopReasonPauseTurn: // send the turn back as it is
		case anthropic.StopReasonToolUse:
			var results []anthropic.ContentBlockParamUnion // results only, with no text beside them
			for _, block := range reply.Content {
				if block.Type == "tool_use" {
					text, failed := call(block.Name, block.Input)
					results = append(results, anthropic.NewToolResultBlock(block.ID, text, failed))
				}
			}
			request.Messages = append(request.Messages, anthropic.NewUserMessage(results...))
		default:
			return reply, nil
		}
	}
}
