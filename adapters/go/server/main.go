// The Go SDK as a server under test: its one tool hands its params to a sampling API.
//
// Usage: server basic|with-tools|input-required [PORT]
package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var modes = map[string]mcp.ToolHandler{
	"basic": tool(func(ctx context.Context, req *mcp.CallToolRequest, params *mcp.CreateMessageParams) (*mcp.CallToolResult, error) {
		return asText(req.Session.CreateMessage(ctx, params))
	}),
	"with-tools": tool(func(ctx context.Context, req *mcp.CallToolRequest, params *mcp.CreateMessageWithToolsParams) (*mcp.CallToolResult, error) {
		return asText(req.Session.CreateMessageWithTools(ctx, params))
	}),
	// On 2025-11-25 the SDK turns the input request into a request of its own.
	"input-required": tool(func(_ context.Context, req *mcp.CallToolRequest, params *mcp.CreateMessageWithToolsParams) (*mcp.CallToolResult, error) {
		if result, ok := req.Params.InputResponses["sample"].(*mcp.CreateMessageWithToolsResult); ok {
			return asText(result, nil)
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sample": params}}, nil
	}),
}

// tool decodes the params for sample, and turns any error into a tool error.
func tool[P any](sample func(context.Context, *mcp.CallToolRequest, *P) (*mcp.CallToolResult, error)) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (result *mcp.CallToolResult, err error) {
		var args struct{ Params P }
		if err = json.Unmarshal(req.Params.Arguments, &args); err == nil {
			result, err = sample(ctx, req, &args.Params)
		}
		if err != nil {
			result = &mcp.CallToolResult{}
			result.SetError(err)
		}
		return result, nil
	}
}

func asText(result any, err error) (*mcp.CallToolResult, error) {
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(result)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, err
}

func main() {
	if len(os.Args) < 2 || modes[os.Args[1]] == nil {
		log.Fatal("usage: server basic|with-tools|input-required [PORT]")
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "go", Version: "1.9.1"}, nil)
	server.AddTool(&mcp.Tool{
		Name:        "conformance_sample",
		InputSchema: json.RawMessage(`{"type": "object", "properties": {"params": {"type": "object"}}}`),
	}, modes[os.Args[1]])

	if len(os.Args) == 2 {
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	// Only a stateful handler can sample on 2025-11-25, and only a stateless one speaks 2026-07-28.
	getServer := func(*http.Request) *mcp.Server { return server }
	stateful := mcp.NewStreamableHTTPHandler(getServer, nil)
	stateless := mcp.NewStreamableHTTPHandler(getServer, &mcp.StreamableHTTPOptions{Stateless: true})
	http.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= "2026-07-28" {
			stateless.ServeHTTP(w, r)
		} else {
			stateful.ServeHTTP(w, r)
		}
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[2], nil))
}
