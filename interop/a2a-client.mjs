// Asks a registry for agents with the official A2A JavaScript SDK, on each HTTP binding, after verifying its card.
// Usage: [AGENTDEX_TOKEN=...] node a2a-client.mjs BASE_URL QUERY
// Prints the data of each reply, by binding.
import { Role, verifyAgentCardSignature } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { importJWK } from "jose";

const [baseURL, query] = process.argv.slice(2);
const token = process.env.AGENTDEX_TOKEN;
const serviceParameters = token ? { Authorization: `Bearer ${token}` } : {};

// The SDK logs each signature that is for another SDK's payload.
console.debug = () => {};

const wellKnown = async (name) => (await fetch(`${baseURL}/.well-known/${name}`)).json();
const { keys } = await wellKnown("jwks.json");
await verifyAgentCardSignature((kid) => importJWK(keys.find((key) => key.kid === kid)))(await wellKnown("agent-card.json"));

const results = {};
for (const transport of [new JsonRpcTransportFactory(), new RestTransportFactory()]) {
  const client = await new ClientFactory({ transports: [transport] }).createFromUrl(baseURL);
  const message = { messageId: crypto.randomUUID(), role: Role.ROLE_USER, parts: [{ content: { $case: "text", value: query } }] };
  const reply = await client.sendMessage({ message }, { serviceParameters });
  results[transport.protocolName] = reply.parts.find((part) => part.content.$case === "data").content.value;
}
console.log(JSON.stringify(results));
