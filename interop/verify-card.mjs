// Fetches and verifies cards with the official JavaScript SDK.
// Usage: node verify-card.mjs resolver|legacyCompat|json JWKS BASE_URL...
// Prints a line for each card: "accepted", or "rejected" and the error.
import { readFile } from "node:fs/promises";
import { verifyAgentCardSignature } from "@a2a-js/sdk";
import { DefaultAgentCardResolver } from "@a2a-js/sdk/client";
import { importJWK } from "jose";

const [way, keySetPath, ...baseURLs] = process.argv.slice(2);
const cardPath = ".well-known/agent-card.json";
const fetchCard = {
  resolver: (base) => new DefaultAgentCardResolver().resolve(base, cardPath),
  legacyCompat: (base) => new DefaultAgentCardResolver({ legacyCompat: { enabled: true } }).resolve(base, cardPath),
  json: async (base) => (await fetch(base + cardPath)).json(),
}[way];

// The SDK logs each signature that is for another SDK's payload.
console.debug = () => {};

const { keys } = JSON.parse(await readFile(keySetPath, "utf8"));
const verify = verifyAgentCardSignature((kid) => importJWK(keys.find((key) => key.kid === kid)));

for (const base of baseURLs) {
  try {
    await verify(await fetchCard(`${base}/`));
    console.log("accepted");
  } catch (error) {
    console.log("rejected", JSON.stringify(error.message));
  }
}
