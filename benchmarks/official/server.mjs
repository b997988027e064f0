// An HTTP server with only the official suite's two sampling fixtures, on the TypeScript SDK. Usage: server.mjs PORT
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  inputRequired,
  inputResponse,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { z } from "zod";

const asking = (text) => ({ messages: [{ role: "user", content: { type: "text", text } }], maxTokens: 100 });
const saying = ({ content }) => ({ content: [{ type: "text", text: `LLM response: ${JSON.stringify(content)}` }] });
const prompted = { inputSchema: z.object({ prompt: z.string() }) };
const bare = { inputSchema: z.object({}) };

function newServer() {
  const server = new McpServer({ name: "fixtures", version: "1" });
  server.registerTool("test_sampling", prompted, async ({ prompt }, { mcpReq }) =>
    saying(await mcpReq.requestSampling(asking(prompt), { relatedRequestId: mcpReq.id, signal: mcpReq.signal })),
  );
  server.registerTool("test_input_required_result_sampling", bare, (_, { mcpReq }) => {
    const response = inputResponse(mcpReq.inputResponses, "capital");
    if (response.kind === "sampling") return saying(response.result);
    return inputRequired({ inputRequests: { capital: inputRequired.createMessage(asking("The capital of France?")) } });
  });
  return server;
}

const modern = createMcpHandler(newServer);
const sessions = new Map();

async function fetch(request) {
  if (!(await isLegacyRequest(request))) return modern.fetch(request);
  const id = request.headers.get("mcp-session-id");
  if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
    onsessionclosed: (id) => sessions.delete(id),
  });
  await newServer().connect(transport);
  return transport.handleRequest(request);
}

createServer(toNodeHandler({ fetch })).listen(Number(process.argv[2]), "127.0.0.1", () => console.log("listening"));
