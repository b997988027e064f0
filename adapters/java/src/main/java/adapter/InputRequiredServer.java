package adapter;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.modern.McpSchema.CallToolOutcome;
import io.modelcontextprotocol.modern.McpSchema.CallToolRequest;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import io.modelcontextprotocol.modern.McpSchema.CreateMessageRequest;
import io.modelcontextprotocol.modern.McpSchema.CreateMessageResult;
import io.modelcontextprotocol.modern.McpSchema.Implementation;
import io.modelcontextprotocol.modern.McpSchema.InputRequiredResult;
import io.modelcontextprotocol.modern.McpSchema.TextContent;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import io.modelcontextprotocol.modern.server.InputResponses;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpSyncResponse;
import io.modelcontextprotocol.modern.server.feature.McpSyncTool;
import io.modelcontextprotocol.modern.server.feature.McpSyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import io.modelcontextprotocol.modern.server.transport.StdioMcpTransport;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * The Java SDK as a 2026-07-28 server under test: its one tool puts its params in an
 * InputRequiredResult. It serves stdio, or HTTP if it is given a port.
 */
public final class InputRequiredServer implements McpSyncToolRepository {
  private static final McpJsonMapper JSON = McpJsonDefaults.getMapper();
  private static final Tool TOOL =
      Tool.builder("conformance_sample", Map.of("type", "object")).build();

  public static void main(String[] args) throws Exception {
    var server =
        McpServer.builder()
            .serverInfo(Implementation.builder("java", "2.2.0").build())
            .feature(ToolsFeature.ofSync(new InputRequiredServer()))
            .build();
    if (args.length == 0) {
      new StdioMcpTransport(server, JSON).start().block();
    } else {
      Http.serve(HttpServletMcpTransport.builder(server).build(), Integer.parseInt(args[0]));
    }
  }

  @Override
  public ToolsPage list(McpRequestContext context, String cursor) {
    return ToolsPage.of(List.of(TOOL));
  }

  @Override
  public McpSyncTool find(McpRequestContext context, String name) {
    return name.equals(TOOL.name())
        ? McpSyncTool.of(TOOL, (ctx, call) -> McpSyncResponse.result(sample(call)))
        : null;
  }

  private static CallToolOutcome sample(CallToolRequest call) {
    // For a malformed response this throws McpException, which the SDK sends as a protocol error.
    var result =
        InputResponses.get(call.inputResponses(), "sample", CreateMessageResult.class, JSON);
    try {
      if (result != null) {
        return text(JSON.writeValueAsString(result)).build();
      }
      var params = JSON.convertValue(call.arguments().get("params"), CreateMessageRequest.class);
      return InputRequiredResult.builder().createMessage("sample", params).build();
    } catch (IOException | RuntimeException e) {
      return text(e.toString()).isError(true).build();
    }
  }

  private static CallToolResult.Builder text(String text) {
    return CallToolResult.builder().addContent(TextContent.builder(text).build());
  }
}
