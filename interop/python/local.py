"""Keeps a test program to this machine, and serves its app there. Import it before any framework."""

import os
import socket
import sys

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_TRACKING="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    OTEL_SDK_DISABLED="true",
    NO_PROXY="*",
)


def _refuse_other_hosts(event, args):
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"a test must not reach {host}")


sys.addaudithook(_refuse_other_hosts)


def serve(make_app):
    """Prints a free port, and serves make_app(port) on it until the process is killed."""
    import uvicorn

    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    app = make_app(port)
    print(port, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])


def private_key(path):
    """Returns the PEM, the kid and the algorithm of a key that `agentdex keygen` made."""
    from cryptography.hazmat.primitives import serialization
    from jwt import PyJWK

    with open(path, encoding="utf-8") as file:
        jwk = PyJWK.from_json(file.read())
    pem = jwk.key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return pem.decode(), jwk.key_id, jwk.algorithm_name
