package adapter;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpSyncServerExchange;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.CreateMessageRequest;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.io.IOException;
import java.util.Map;

/**
 * The Java SDK as a 2025-11-25 server under test: its one tool hands its params to createMessage.
 * It serves stdio, or HTTP if it is given a port.
 */
public final class DirectServer {
  private static final McpJsonMapper JSON = McpJsonDefaults.getMapper();

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      build(McpServer.sync(new StdioServerTransportProvider(JSON)));
    } else {
      var servlet = HttpServletStreamableServerTransportProvider.builder().build();
      build(McpServer.sync(servlet));
      Http.serve(servlet, Integer.parseInt(args[0]));
    }
  }

  private static void build(McpServer.SyncSpecification<?> spec) {
    var tool = Tool.builder("conformance_sample", Map.of("type", "object")).build();
    spec.serverInfo("java", "2.2.0").toolCall(tool, DirectServer::sample).build();
  }

  private static CallToolResult sample(McpSyncServerExchange exchange, CallToolRequest call) {
    try {
      var params = JSON.convertValue(call.arguments().get("params"), CreateMessageRequest.class);
      var text = JSON.writeValueAsString(exchange.createMessage(params));
      return CallToolResult.builder().addTextContent(text).build();
    } catch (IOException | RuntimeException e) {
      return CallToolResult.builder().addTextContent(e.toString()).isError(true).build();
    }
  }
}
