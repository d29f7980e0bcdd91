"""The local server: who may reach it, files in and out, and leaving nothing behind."""

import contextlib
import mimetypes
import secrets
import signal
import socket
import sys
import tempfile
import warnings
import webbrowser
from pathlib import Path
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders, UploadFile
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chemclass.errors import InputError
from chemclass.gui.app import make_app
from chemclass.gui.screen import Screen
from chemclass.gui.wording import spelt
from chemclass.study import uploads
from chemclass.study.jobs import record_warning
from chemclass.study.workbench import Workbench

HOST = "127.0.0.1"
_HEADERS = {
    # The browser itself then refuses to load from elsewhere, or to run a tag's attribute.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "script-src-attr 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}


def serve(paths: tuple[str, ...], port: int, browse: bool) -> None:
    """Run until interrupted."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise InputError(f"Port {port} is in use or reserved: leave out --port.") from None
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):  # By default these end the process before it has tidied up.
            signal.signal(getattr(signal, name), lambda *_: sys.exit())
    warnings.simplefilter("always", UserWarning)
    warnings.showwarning = record_warning
    place = tempfile.TemporaryDirectory(prefix="chemclass-", ignore_cleanup_errors=True)
    with listener, place as folder, contextlib.suppress(KeyboardInterrupt):
        tempfile.tempdir = folder  # The libraries' temporary files go when ours do.
        screen, token = Screen(Workbench(Path(folder))), secrets.token_urlsafe(24)
        if paths:
            screen.bench.open_files(paths)
        app = guarded(routes(screen, token), token)
        address = f"http://{HOST}:{listener.getsockname()[1]}/{token}/"
        print(f"chemclass is at {address}\nKeep this window open. Ctrl+C stops it.", flush=True)
        if browse:
            webbrowser.open(address)
        # Without pings, a page outlives a long computation and a laptop's sleep.
        config = uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            ws_ping_interval=None,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(config).run([listener])


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    """Let through only requests whose address starts with the token, and of a bearable size."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        given, answer = scope["path"].removeprefix("/").partition("/")[0], app
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            if scope["type"] == "websocket":  # Closing before the handshake answers 403.
                return await send({"type": "websocket.close"})
            answer = PlainTextResponse("Open the whole address that chemclass gui printed.", 403)
        elif scope.get("method") == "POST":
            size = Headers(scope=scope).get("content-length", "")
            # Each file comes with a few lines of its own.
            if not size.isdecimal() or int(size) > uploads.MAX_BYTES + 500 * uploads.MAX_FILES:
                answer = PlainTextResponse(uploads.TOO_MUCH, 413)
        return await answer(scope, receive, send_with_headers)

    return guard


def routes(screen: Screen, token: str) -> ASGIApp:
    """Give the pages, with a way in for files and folders and a way out for what a page offers."""
    bench = screen.bench

    async def upload(request: Request) -> Response:
        async with request.form(max_files=uploads.MAX_FILES) as form:
            sent = [item for item in form.getlist("files") if isinstance(item, UploadFile)]
            files = [(item.filename or "", item.file) for item in sent]
            return PlainTextResponse(await run_in_threadpool(bench.uploads.store, files))

    def download(request: Request) -> Response:
        name = request.path_params["name"]
        if (write := screen.downloads.get(name)) is None:
            return PlainTextResponse("That is no longer on the page.", 404)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            write(path)
            headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
            return Response(path.read_bytes(), 200, headers, mimetypes.guess_type(name)[0])

    def refused(_: Request, error: Exception) -> Response:
        return PlainTextResponse(spelt(bench.message(error)), 422)

    inner = [
        Route("/upload", upload, methods=["POST"]),
        Route("/download/{name}", download),
        Mount("/", make_app(screen)),
    ]
    handlers = dict.fromkeys((ValueError, TypeError, OSError, MemoryError), refused)
    return Starlette(routes=[Mount(f"/{token}", routes=inner)], exception_handlers=handlers)
