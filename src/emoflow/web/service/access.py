"""Access control: a bearer token, or else only requests from this machine."""

import ipaddress
import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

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
        if not (given and secrets.compare_digest(given.credentials.encode(), token.encode())):
            message = "the token is missing or wrong; send it as `Authorization: Bearer TOKEN`"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    return with_token


async def _from_this_machine(request: Request) -> None:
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
