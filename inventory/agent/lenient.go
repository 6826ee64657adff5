package agent

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lenientArguments runs before the SDK validates one tool's arguments. The SDK would refuse the null and "" that
// models write for an argument that they do not want, and repeat a wrong one whole.
func lenientArguments(tool string, required []string) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, ok := request.(*mcp.CallToolRequest)
			if !ok || call.Params == nil || call.Params.Name != tool {
				return next(ctx, method, request)
			}
			call.Params.Arguments = withoutBlanks(call.Params.Arguments, required)
			result, err := next(ctx, method, request)
			if failed, _ := result.(*mcp.CallToolResult); failed != nil && failed.IsError {
				for _, content := range failed.Content {
					if text, ok := content.(*mcp.TextContent); ok {
						text.Text = abridge(text.Text)
					}
				}
			}
			return result, err
		}
	}
}

func withoutBlanks(arguments json.RawMessage, required []string) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(arguments, &fields) != nil || fields == nil {
		return arguments // The SDK says what is wrong, if anything is.
	}
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return string(value) == "null" || string(value) == `""` && !slices.Contains(required, name)
	})
	return json.RawMessage(asText(fields))
}

// abridgeErrors abridges the errors of the protocol, such as that for an unknown tool, which repeats its name.
func abridgeErrors(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && abridge(err.Error()) != err.Error() {
			err = &jsonrpc.Error{Code: refusal.Code, Message: abridge(err.Error())}
		}
		return result, err
	}
}

// abridge takes the middle out of a long error. Its start says what was wrong, and its end what would be right.
func abridge(text string) string {
	const longest, head, tail = 2000, 200, 500
	if len(text) <= longest {
		return text
	}
	return clip(text, head) + strings.ToValidUTF8(text[len(text)-tail:], "")
}
