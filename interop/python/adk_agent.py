"""Serves an agent with to_a2a of Google's ADK.

Usage: python adk_agent.py [CARD]
Without a card's file, ADK writes its own card.
"""

import local

import sys

from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import Agent


def high_tide(port: str) -> str:
    """Gives the next high tide at a port."""
    return f"Noon at {port}."


agent = Agent(name="tides", tools=[high_tide])
card_path = sys.argv[1] if len(sys.argv) > 1 else None
local.serve(lambda port: to_a2a(agent, port=port, agent_card=card_path))
