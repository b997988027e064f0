// The Go SDK as a client under test: it calls the tool "next" until that says
// "done", and passes each sampling request on to the kit's model.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const exitUnsupported = 77

// askModel returns a sampling handler, for either of the SDK's two handler types.
func askModel[P mcp.Params, R any](url string) func(context.Context, *mcp.ClientRequest[P]) (*R, error) {
	return func(ctx context.Context, req *mcp.ClientRequest[P]) (*R, error) {
		body, err := json.Marshal(req.Params)
		if err != nil {
			return nil, err
		}
		post, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		post.Header.Set("Content-Type", "application/json")
		resp, err := http.DefaultClient.Do(post)
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		var reply struct {
			Result *R
			Error  *jsonrpc.Error
		}
		if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil {
			return nil, err
		}
		if reply.Error != nil {
			return nil, reply.Error
		}
		return reply.Result, nil
	}
}

func main() {
	var kit struct {
		URL, Model   string
		Command      []string
		MaxCalls     int
		Capabilities struct {
			Sampling *mcp.SamplingCapabilities
			Tasks    any
		}
	}
	if err := json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &kit); err != nil {
		log.Fatal(err)
	}
	if kit.Capabilities.Tasks != nil {
		os.Exit(exitUnsupported)
	}

	sampling := kit.Capabilities.Sampling
	opts := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{Sampling: sampling}}
	// The SDK has one handler for clients that support tools, and one for those that do not.
	if sampling != nil && sampling.Tools != nil {
		opts.CreateMessageWithToolsHandler = askModel[*mcp.CreateMessageWithToolsParams, mcp.CreateMessageWithToolsResult](kit.Model)
	} else if sampling != nil {
		opts.CreateMessageHandler = askModel[*mcp.CreateMessageParams, mcp.CreateMessageResult](kit.Model)
	}

	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: kit.URL}
	if kit.URL == "" {
		transport = &mcp.CommandTransport{Command: exec.Command(kit.Command[0], kit.Command[1:]...)}
	}
	ctx := context.Background()
	client := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1.9.1"}, opts)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{
		ProtocolVersion: os.Getenv("MCP_CONFORMANCE_PROTOCOL_VERSION"),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	args := map[string]string{}
	for range kit.MaxCalls {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "next", Arguments: args})
		args = map[string]string{}
		if err != nil {
			args["error"] = err.Error()
		} else if len(result.Content) > 0 {
			if text, ok := result.Content[0].(*mcp.TextContent); ok && text.Text == "done" {
				return
			}
		}
	}
}
