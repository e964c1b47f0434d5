"""Serves the cards that CrewAI writes and signs, each under its own path, with the Python SDK 0.3.

Usage: python crewai_agents.py ENDPOINT KEY
KEY is a private JWK. /sdk has the same card signed by the SDK, and JSON-RPC and HTTP+JSON are at /rpc and /rest.
"""

import local

import os
import sys

from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentExtension
from a2a.utils.signing import create_agent_card_signer
from crewai import Agent
from crewai.a2a.config import A2AServerConfig, AgentCardSigningConfig
from fastapi import FastAPI

endpoint, key_path = sys.argv[1:]
pem, kid, alg = local.private_key(key_path)


class MustNotRun(AgentExecutor):
    async def execute(self, context, event_queue):
        os._exit(1)

    cancel = execute


def card_of(goal, **config):
    agent = Agent(role="Planner", goal=goal, backstory="Knows the coast.", a2a=A2AServerConfig(**config))
    return agent.to_agent_card(endpoint)


def signed_by_crewai(goal, key_id=kid, **config):
    return card_of(goal, signing_config=AgentCardSigningConfig(private_key_pem=pem, key_id=key_id, algorithm=alg), **config)


rich = {
    "capabilities": AgentCapabilities(extensions=[AgentExtension(uri="urn:price", params={"eur": 1.0, "tiny": 1e-7, "none": None})]),
    "security": [{"key": []}],
    "security_schemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
}
cards = {
    "ascii": signed_by_crewai("Plans a cafe trip."),
    "accent": signed_by_crewai("Plans a café trip 🌊."),
    "no-kid": signed_by_crewai("Plans a café trip.", key_id=None),
    "rich": signed_by_crewai("Plans a café trip.", **rich),
    "sdk": create_agent_card_signer(pem, {"kid": kid, "alg": alg, "typ": "JOSE"})(card_of("Plans a café trip.", **rich)),
}

handler = DefaultRequestHandler(MustNotRun(), InMemoryTaskStore())
app = FastAPI()
# FastAPI writes a model's unset fields as null.
app.get("/nulls/.well-known/agent-card.json")(lambda: cards["rich"])
app.router.routes.extend(A2AStarletteApplication(cards["ascii"], handler).routes(rpc_url="/rpc"))
app.mount("/rest", A2ARESTFastAPIApplication(cards["ascii"], handler).build())
for name, card in cards.items():
    app.mount("/" + name, A2AStarletteApplication(card, handler).build())
local.serve(lambda _port: app)
