"""Fetches and verifies cards with the resolver of the official Python SDK, 0.3 or 1.x.

Usage: python verify_card.py JWKS BASE_URL...
Prints a line for each card: "accepted", or "rejected" and the error.
"""

import local  # noqa: F401

import asyncio
import logging
import pathlib
import sys

import httpx
from a2a.client import A2ACardResolver
from a2a.utils.signing import create_signature_verifier
from jwt import PyJWKSet


async def main(key_set_path, *base_urls):
    logging.disable(logging.WARNING)
    keys = PyJWKSet.from_json(pathlib.Path(key_set_path).read_text(encoding="utf-8"))
    verifier = create_signature_verifier(lambda kid, _jku: keys[kid], [key.algorithm_name for key in keys.keys])
    async with httpx.AsyncClient() as client:
        for base_url in base_urls:
            try:
                await A2ACardResolver(client, base_url).get_agent_card(signature_verifier=verifier)
                print("accepted")
            except Exception as error:
                print("rejected", ascii(error)[:400])


asyncio.run(main(*sys.argv[1:]))
