"""The middleware in front of a Starlette app, on a real uvicorn server."""

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from paritygate import Signer, Verifier, request_scope
from paritygate.asgi import SignatureMiddleware
from samples import SECRET
from servers import asgi_server

BODY = b'{"tip": 1e-7}'
reached = []


async def echo(request):
    reached.append(request.url.path)
    return Response(await request.body())


async def greet(websocket):
    await websocket.accept()
    await websocket.send_text("hello")
    await websocket.close()


@pytest.fixture(scope="module")
def url():
    routes = [WebSocketRoute("/live", greet), Route("/{path:path}", echo, methods=["POST", "PUT"])]
    app = Starlette(routes=routes)
    app.add_middleware(
        SignatureMiddleware,
        verifier=Verifier([SECRET]),
        public_paths=["/health"],
        max_body_bytes=1000,
    )
    with asgi_server(app) as url:
        yield url


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url) as client:
        yield client


def signed(method="POST", path="/orders/a%2Fb", query="x=1", body=BODY):
    return Signer([SECRET]).sign(body, scope=request_scope(method, path, query))


def test_a_signed_request_reaches_the_app_once_with_its_bytes(client):
    headers = signed()
    chunks = iter([BODY[:5], BODY[5:]])
    assert client.post("/orders/a%2Fb?x=1", content=chunks, headers=headers).content == BODY
    again = client.post("/orders/a%2Fb?x=1", content=BODY, headers=headers)
    assert (again.status_code, again.json()) == (401, {"error": "replayed"})


@pytest.mark.parametrize(
    "other", [{"method": "PUT"}, {"path": "/orders/a/b"}, {"query": "x=2"}, {"body": b"{}"}]
)
def test_a_signature_for_another_request_is_refused_before_the_app_runs(client, other):
    reached.clear()
    response = client.post("/orders/a%2Fb?x=1", content=BODY, headers=signed(**other))
    assert (response.status_code, response.json(), reached) == (401, {"error": "bad_signature"}, [])


@pytest.mark.parametrize(
    ("path", "status"), [("/health", 200), ("/health/x", 401), ("/healthy", 401), ("/docs", 401)]
)
def test_only_listed_paths_are_public(client, path, status):
    assert client.post(path).status_code == status


def test_the_body_is_capped(client):
    body = b"x" * 1001
    response = client.post("/orders/a%2Fb?x=1", content=body, headers=signed(body=body))
    assert response.status_code == 413


def test_a_websocket_needs_a_signature_too(url):
    address = url.replace("http", "ws") + "/live"
    with pytest.raises(InvalidStatus):
        connect(address)
    with connect(address, additional_headers=signed("GET", "/live", "", b"")) as websocket:
        assert websocket.recv() == "hello"


@pytest.mark.parametrize("root_path", ["/api", "/api/", "/"])
def test_a_public_path_is_found_under_a_root_path(root_path):
    app = Starlette(routes=[Route("/{path:path}", echo)])
    guarded = SignatureMiddleware(app, Verifier([SECRET]), public_paths=["/health"])
    with asgi_server(guarded, root_path=root_path) as url:
        paths = ("/health", "/orders", "/api/health")
        assert [httpx.get(url + path).status_code for path in paths] == [200, 401, 401]
