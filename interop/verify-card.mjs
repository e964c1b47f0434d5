// Checks signed cards with the official JavaScript SDK.
// Usage: node verify-card.mjs JWKS CARD...
// Prints "accepted" or "rejected" for each card, and exits 1 if any was rejected.
import { readFile } from "node:fs/promises";
import { verifyAgentCardSignature } from "@a2a-js/sdk";
import { importJWK } from "jose";

const [keySetPath, ...cardPaths] = process.argv.slice(2);
if (cardPaths.length === 0) {
  console.error("Usage: node verify-card.mjs JWKS CARD...");
  process.exit(2);
}

// The SDK logs each signature that is for another SDK's payload.
console.debug = () => {};

const readJSON = async (path) => JSON.parse(await readFile(path, "utf8"));
const { keys } = await readJSON(keySetPath);
const verify = verifyAgentCardSignature((kid) => importJWK(keys.find((key) => key.kid === kid)));

for (const path of cardPaths) {
  try {
    await verify(await readJSON(path));
    console.log(`accepted ${path}`);
  } catch (error) {
    console.log(`rejected ${path}: ${error.message}`);
    process.exitCode = 1;
  }
}
