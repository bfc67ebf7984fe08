"""The service's routes. Every call needs the edge's signature and a customer's token."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

import jwt
from fastapi import Body, Depends, FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from paritygate import PricedOrder, Verifier
from paritygate.asgi import SignatureMiddleware

from barista import Message, audit, reply
from orders import orders_by_customer

JWT_SECRET = os.environ["JWT_SECRET"]


@asynccontextmanager
async def flush_audit_at_exit(_: FastAPI) -> AsyncIterator[None]:
    yield
    audit.flush()


api = FastAPI(lifespan=flush_audit_at_exit)
app = SignatureMiddleware(api, Verifier([os.environ["SIGNING_SECRET"]]))


def verified_customer(token: Annotated[str, Body(embed=True)]) -> str:
    """The token travels in the body, because the signature does not cover headers."""
    try:
        claims = jwt.decode(
            token, JWT_SECRET, ["HS256"], audience="cafe", options={"require": ["exp", "sub"]}
        )
    except jwt.InvalidTokenError:
        raise HTTPException(401, "invalid_token") from None
    return str(claims["sub"])


Customer = Annotated[str, Depends(verified_customer)]


@api.post("/chat")
async def chat(
    customer: Customer, messages: Annotated[list[Message], Body(min_length=1)]
) -> StreamingResponse:
    return StreamingResponse(reply(customer, messages), media_type="text/plain")


@api.post("/orders")
async def orders(customer: Customer) -> list[PricedOrder]:
    return orders_by_customer[customer]
