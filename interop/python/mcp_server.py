"""Serves MCP with its official Python SDK, at /sessions/mcp, /stateless/mcp and /json/mcp.

Usage: python mcp_server.py
"""

import local

import contextlib

from mcp.server.mcpserver import MCPServer
from starlette.applications import Starlette
from starlette.routing import Mount

apps = {
    "/sessions": MCPServer("tides").streamable_http_app(),
    "/stateless": MCPServer("tides").streamable_http_app(stateless_http=True),
    "/json": MCPServer("tides").streamable_http_app(stateless_http=True, json_response=True),
}


@contextlib.asynccontextmanager
async def start_all(_):
    async with contextlib.AsyncExitStack() as stack:
        for app in apps.values():
            await stack.enter_async_context(app.router.lifespan_context(app))
        yield


local.serve(lambda _port: Starlette(routes=[Mount(path, app) for path, app in apps.items()], lifespan=start_all))
