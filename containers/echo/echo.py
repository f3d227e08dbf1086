"""The echo application of the http-stream and http2 drivers, for WSGI and ASGI servers."""

from collections.abc import Callable, Iterable
from typing import Any

Fields = list[tuple[str, str]]


def answer(
    method: bytes, target: bytes, fields: Iterable[tuple[bytes, bytes]], body: bytes
) -> tuple[int, Fields]:
    """The status and the fields of the response, which has no content."""
    if method == b"CONNECT":
        return 501, [("Content-Length", "0")]
    return 200, [
        ("Echo-Method", method.hex()),
        ("Echo-Target", target.hex()),
        ("Echo-Length", str(len(body))),
        ("Echo-Body", body[:1024].hex()),
        ("Echo-Fields", ",".join(f"{name.hex()}={value.hex()}" for name, value in fields)),
        ("Content-Length", "0"),
    ]


def raw(text: str) -> bytes:
    return text.encode("latin-1")


def wsgi(environ: dict[str, Any], start_response: Callable[[str, Fields], Any]) -> list[bytes]:
    # In blocks, since one read would allocate whatever length the request claims.
    body = b"".join(iter(lambda: environ["wsgi.input"].read(65536), b""))
    fields = [
        (raw(key.removeprefix("HTTP_").replace("_", "-")).lower(), raw(value))
        for key, value in environ.items()
        if key.startswith("HTTP_") or (key in ("CONTENT_LENGTH", "CONTENT_TYPE") and value)
    ]
    target = environ.get("RAW_URI") or environ["REQUEST_URI"]
    status, echoed = answer(raw(environ["REQUEST_METHOD"]), raw(target), fields, body)
    start_response("200 OK" if status == 200 else "501 Not Implemented", echoed)
    return []


async def asgi(scope: dict[str, Any], receive: Callable, send: Callable) -> None:
    if scope["type"] != "http":
        return
    body, more = b"", True
    while more:
        message = await receive()
        if message["type"] != "http.request":
            return
        body, more = body + message.get("body", b""), message.get("more_body", False)
    # ASGI has no raw target: an empty query and a fragment are lost.
    target = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
    status, echoed = answer(raw(scope["method"]), target, scope["headers"], body)
    content = bytes(20000 if target == b"/content" else 0)
    fields = dict(echoed, **{"Content-Length": str(len(content))})
    headers = [(raw(name), raw(value)) for name, value in fields.items()]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": content})
