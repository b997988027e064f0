package adapter;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.ClientCapabilities;
import io.modelcontextprotocol.spec.McpSchema.CreateMessageRequest;
import io.modelcontextprotocol.spec.McpSchema.CreateMessageResult;
import io.modelcontextprotocol.spec.McpSchema.Implementation;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse.JSONRPCError;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/**
 * The Java SDK as a client under test: it calls the tool "next" until that says "done", and passes
 * each sampling request on to the kit's model.
 */
public final class Client {
  private static final int EXIT_UNSUPPORTED = 77;
  private static final McpJsonMapper JSON = McpJsonDefaults.getMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Kit(
      String url,
      List<String> command,
      Map<String, Object> capabilities,
      URI model,
      int maxCalls) {}

  record Reply(CreateMessageResult result, JSONRPCError error) {}

  public static void main(String[] args) throws IOException {
    var kit = JSON.readValue(System.getenv("MCP_CONFORMANCE_CONTEXT"), Kit.class);
    var capabilities = JSON.convertValue(kit.capabilities(), ClientCapabilities.class);
    // The SDK's client for 2026-07-28 takes no sampling handler, and its ClientCapabilities has no
    // place for sampling.tools, sampling.context or tasks.
    if (!"2025-11-25".equals(System.getenv("MCP_CONFORMANCE_PROTOCOL_VERSION"))
        || !kit.capabilities().equals(JSON.convertValue(capabilities, Map.class))) {
      System.exit(EXIT_UNSUPPORTED);
    }

    var spec =
        McpClient.async(transport(kit))
            .clientInfo(Implementation.builder("java", "2.2.0").build())
            .capabilities(capabilities);
    if (capabilities.sampling() != null) {
      spec.sampling(params -> askModel(kit.model(), params));
    }
    var client = spec.build();
    client.initialize().block();

    Map<String, Object> arguments = Map.of();
    for (int i = 0; i < kit.maxCalls(); i++) {
      try {
        var call = CallToolRequest.builder("next").arguments(arguments).build();
        var content = client.callTool(call).block().content();
        if (!content.isEmpty()
            && content.get(0) instanceof TextContent first
            && first.text().equals("done")) {
          break;
        }
        arguments = Map.of();
      } catch (RuntimeException e) {
        arguments = Map.of("error", e.toString());
      }
    }
    client.closeGracefully().block();
  }

  private static McpClientTransport transport(Kit kit) {
    if (kit.url() != null) {
      return HttpClientStreamableHttpTransport.builder(kit.url()).endpoint(kit.url()).build();
    }
    var argv = kit.command();
    var server = ServerParameters.builder(argv.get(0)).args(argv.subList(1, argv.size())).build();
    return new StdioClientTransport(server, JSON);
  }

  private static Mono<CreateMessageResult> askModel(URI model, CreateMessageRequest params) {
    var post = HttpRequest.newBuilder(model).header("Content-Type", "application/json");
    return Mono.fromCallable(
            () -> post.POST(BodyPublishers.ofString(JSON.writeValueAsString(params))).build())
        .flatMap(request -> Mono.fromFuture(HTTP.sendAsync(request, BodyHandlers.ofString())))
        .flatMap(response -> Mono.fromCallable(() -> JSON.readValue(response.body(), Reply.class)))
        .flatMap(
            reply ->
                reply.error() == null
                    ? Mono.just(reply.result())
                    : Mono.error(new McpError(reply.error())));
  }
}
