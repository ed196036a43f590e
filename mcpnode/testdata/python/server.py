"""Serves one tool for each shape of result, on a free port of loopback, and prints that port.

The argument chooses the framework: fastmcp, sdk (either line of the official one), or sdk-modern,
which serves only the protocol's revisions without a handshake.
"""

import json
import socket
import sys
from typing import Annotated, Any

import uvicorn
from mcp import types
from pydantic import BaseModel, Field

KIND = sys.argv[1]
if KIND == "fastmcp":
    from fastmcp import FastMCP as Server
else:
    try:
        from mcp.server.mcpserver import MCPServer as Server
    except ImportError:
        from mcp.server.fastmcp import FastMCP as Server

server = Server("shapes")
ORDER = {"id": 12345678901234567890, "status": "shipped"}
OTHER = {"id": 2, "status": "lost"}


class Order(BaseModel):
    id: int
    status: str


class Query(BaseModel):
    limit: int = Field(strict=True)
    open: bool | None = Field(default=None, strict=True)


def embedded(text: str) -> types.EmbeddedResource:
    return types.EmbeddedResource(type="resource", resource={"uri": "orders://1", "text": text})


def block(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


# Each is served with its annotation, and as untyped_NAME with none.
SHAPES: dict[str, tuple[Any, Any]] = {
    "text": (str, "shipped"),
    "json_text": (str, json.dumps(ORDER)),
    "json_list_text": (str, json.dumps([ORDER, OTHER])),
    "number": (int, 42),
    "fraction": (float, 2.5),
    "boolean": (bool, True),
    "none": (None, None),
    "dict": (dict, ORDER),
    "dict_of_any": (dict[str, Any], ORDER),
    "own_result": (dict[str, Any], {"result": "won"}),
    "model": (Order, Order(**ORDER)),
    "optional_model": (Order | None, Order(**ORDER)),
    "no_model": (Order | None, None),
    "list": (list, [ORDER, OTHER]),
    "models": (list[Order], [Order(**ORDER), Order(**OTHER)]),
    "one_model": (list[Order], [Order(**ORDER)]),
    "no_models": (list[Order], []),
    "texts": (list[str], ["9 am", "two\nlines"]),
    "one_text": (list[str], ["9 am"]),
    "numbers": (list[int], [3, 4]),
    "blocks": (list[types.TextContent], [block("Found it."), block(json.dumps(ORDER))]),
    "resource": (types.EmbeddedResource, embedded(json.dumps(ORDER))),
    "text_resource": (types.EmbeddedResource, embedded("shipped")),
    "text_and_resource": (list, [block("Found it."), embedded(json.dumps(ORDER))]),
    "link": (types.ResourceLink, types.ResourceLink(type="resource_link", uri="orders://1", name="order")),
}


def add(name: str, annotation: Any, value: Any) -> None:
    def typed() -> annotation:
        return value

    def untyped():  # noqa: ANN202
        return value

    server.tool(name=name)(typed)
    server.tool(name="untyped_" + name)(untyped)


for name, (annotation, value) in SHAPES.items():
    add(name, annotation, value)


@server.tool()
def search(query: Query, region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    return f"{query.limit} {query.open} {region}"


def without_handshake(app: Any) -> Any:
    """Route every request to the SDK's handler of the new revisions, which refuses the old ones."""
    from mcp.server import streamable_http_manager

    streamable_http_manager.HANDSHAKE_PROTOCOL_VERSIONS = ()

    async def route(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "http" and b"mcp-protocol-version" not in dict(scope["headers"]):
            scope["headers"].append((b"mcp-protocol-version", b"2025-06-18"))
        await app(scope, receive, send)

    return route


app = server.http_app() if KIND == "fastmcp" else server.streamable_http_app()
if KIND == "sdk-modern":
    app = without_handshake(app)

listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])
