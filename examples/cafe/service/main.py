"""The service's routes. Every call needs the edge's signature, and every answer a token."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

import jwt
from fastapi import Body, Depends, FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from paritygate import PricedOrder, Verifier
from paritygate.asgi import SignatureMiddleware

import staff
from barista import Message, audit, reply
from orders import orders_by_customer

JWT_SECRET = os.environ["JWT_SECRET"]


@asynccontextmanager
async def flush_audit_at_exit(_: FastAPI) -> AsyncIterator[None]:
    yield
    audit.flush()


api = FastAPI(lifespan=flush_audit_at_exit)
app = SignatureMiddleware(api, Verifier([os.environ["SIGNING_SECRET"]]))


# A token travels in the body, because the signature does not cover headers.
Token = Annotated[str, Body(embed=True)]


def subject_of(token: str, audience: str) -> str:
    try:
        claims = jwt.decode(
            token, JWT_SECRET, ["HS256"], audience=audience, options={"require": ["exp", "sub"]}
        )
    except jwt.InvalidTokenError:
        raise HTTPException(401, "invalid_token") from None
    return str(claims["sub"])


def verified_customer(token: Token) -> str:
    return subject_of(token, "cafe")


Customer = Annotated[str, Depends(verified_customer)]


@api.post("/chat")
async def chat(
    customer: Customer, messages: Annotated[list[Message], Body(min_length=1)]
) -> StreamingResponse:
    return StreamingResponse(reply(customer, messages), media_type="text/plain")


@api.post("/orders")
async def orders(customer: Customer) -> list[PricedOrder]:
    return orders_by_customer[customer]


@api.post("/handoffs/new")
async def handoff_from_the_edge(call: staff.StaffCall) -> None:
    staff.calls.appendleft(call)


@api.post("/handoffs")
async def handoffs(token: Token) -> list[staff.StaffCall]:
    subject_of(token, "staff")
    return staff.waiting()
