"""Serves an agent with the official Python SDK 1.x: JSON-RPC at /rpc and HTTP+JSON under /rest, in 1.0 and 0.3.

Usage: python sdk_agent.py CARD [KEY]
The SDK signs the card with the private JWK in the file KEY, for as long as that file exists.
"""

import local

import json
import os
import sys

from a2a.client.card_resolver import parse_agent_card
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.utils.signing import create_agent_card_signer
from starlette.applications import Starlette


class MustNotRun(AgentExecutor):
    async def execute(self, context, event_queue):
        os._exit(1)

    cancel = execute


def make_app(card_path, key_path=""):
    with open(card_path, encoding="utf-8") as file:
        card = parse_agent_card(json.load(file))

    async def sign(unsigned):
        if not os.path.exists(key_path):
            return unsigned
        pem, kid, alg = local.private_key(key_path)
        return create_agent_card_signer(pem, {"kid": kid, "alg": alg, "typ": "JOSE"})(unsigned)

    handler = DefaultRequestHandler(MustNotRun(), InMemoryTaskStore(), card)
    return Starlette(
        routes=[
            *create_agent_card_routes(card, card_modifier=sign),
            *create_jsonrpc_routes(handler, "/rpc", enable_v0_3_compat=True),
            *create_rest_routes(handler, path_prefix="/rest", enable_v0_3_compat=True),
        ]
    )


local.serve(lambda _port: make_app(*sys.argv[1:]))
