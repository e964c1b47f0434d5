// Serves MCP with its official TypeScript SDK, at /sessions and /stateless, and prints its port.
// Usage: node mcp-server.mjs
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const server = createServer(async (request, response) => {
  const sessionIdGenerator = request.url === "/sessions" ? () => crypto.randomUUID() : undefined;
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator });
  await new McpServer({ name: "tides", version: "1" }).connect(transport);
  await transport.handleRequest(request, response);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
