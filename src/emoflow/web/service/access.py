"""Access control: a bearer token, or else only requests from this machine."""

import base64
import ipaddress
import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, WebSocket
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param

PRIVATE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
SUBPROTOCOL = "emoflow"
"""A browser that offers its token as a subprotocol needs another one that the answer can name."""

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def guard(token: str | None) -> Callable[..., Awaitable[None]]:
    """The check for a route. The OpenAPI schema asks for a token only if one is set."""
    if not token:
        return _from_this_machine

    async def with_token(given: _Bearer) -> None:
        if not (given and _are_equal(given.credentials, token)):
            raise _wrong_token()

    return with_token


async def check_socket(socket: WebSocket, token: str | None) -> None:
    """The rules of `guard`, for a WebSocket's handshake.

    A browser cannot set a header there, and a URL ends up in the logs of proxies. So the token
    may also come as a subprotocol: `bearer.` and its URL-safe base64, without padding.
    """
    if not token:
        await _from_this_machine(socket)
        return
    scheme, given = get_authorization_scheme_param(socket.headers.get("authorization"))
    if scheme.lower() == "bearer" and _are_equal(given, token):
        return
    subprotocol = "bearer." + base64.urlsafe_b64encode(token.encode()).decode().rstrip("=")
    if not any(_are_equal(offered, subprotocol) for offered in socket.scope["subprotocols"]):
        raise _wrong_token()


def _are_equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="backslashreplace"), secret.encode())


def _wrong_token() -> HTTPException:
    message = "the token is missing or wrong; send it as `Authorization: Bearer TOKEN`"
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def _from_this_machine(request: HTTPConnection) -> None:
    # Any site in the user's browser can reach loopback, even through its own host name.
    host = request.headers.get("host", "localhost")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name.lower()) or request.headers.get("origin") not in (
        None,
        f"http://{host}",
    ):
        raise HTTPException(
            403, "only programs on this machine may call; behind a proxy, set EMOFLOW_TOKEN"
        )
