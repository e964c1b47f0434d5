// Calls a registry's tools with the official MCP TypeScript SDK, which checks each result against the tool's output schema.
// Usage: [AGENTDEX_TOKEN=...] node mcp-client.mjs BASE_URL QUERY
// Prints the agents that search_agents and get_agent gave.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [baseURL, query] = process.argv.slice(2);
const token = process.env.AGENTDEX_TOKEN;
const headers = token ? { Authorization: `Bearer ${token}` } : {};

const client = new Client({ name: "agentdex-interop", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(`${baseURL}/mcp`), { requestInit: { headers } }));
await client.listTools();

async function call(name, input) {
  const result = await client.callTool({ name, arguments: input });
  if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
  return result.structuredContent;
}

const found = await call("search_agents", { query, facets: ["tag"] });
const { notice, agent } = await call("get_agent", { id: found.agents[0].id });
await call("list_tags", {});
console.log(JSON.stringify({ search_agents: found, get_agent: { notice, agents: [agent] } }));
await client.close();
