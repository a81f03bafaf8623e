"""The web server: Flask on Waitress, with one page, and a few routes behind it that speak JSON.

The first part of every path is a fresh secret. A request is refused without it, if it comes from
another site's page, or if it names the server by anything but an address, as a page that has
rebound its own domain would. The page itself holds no data.
"""

import ctypes
import gc
import json
import logging
import platform
import secrets
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, ip_address
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
import psutil
from flask import Blueprint, Flask, Response, abort, request
from waitress.server import create_server

from khfs_ref import BadInput, Refused
from khfs_verify.runtime.errors import Undecided
from khfs_verify.viewer.page import live_page, page_of
from khfs_verify.viewer.replay_data import tell
from khfs_verify.web import setup
from khfs_verify.web.advice import advice_by_room
from khfs_verify.web.commands import Request, Setting, in_one_line
from khfs_verify.web.desk import Desk, Stale

T = TypeVar("T")

MAX_REQUEST_BYTES = 65_536
_M_ARENA_MAX = -8
_LOOPBACK = "127.0.0.1"
_THREADS = 12  # slow jobs wait on one each, and must leave some for taps
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(desk: Desk, port: int, *, lan: bool) -> list[str]:
    """Start serving, on threads that end with the process. Returns the page's addresses."""
    hosts = sorted(_lan_hosts(), key=_likeliest_first) if lan else [IPv4Address(_LOOPBACK)]
    if not hosts:
        raise BadInput("--lan: this machine is on no network")
    try:
        listener = socket.create_server(("" if lan else _LOOPBACK, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise BadInput(
            f"cannot listen on port {port}: {cause}; --port 0 takes a free one"
        ) from None
    _tune_for_serving()
    secret = secrets.token_urlsafe(16)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    server = create_server(
        application(desk, secret),
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=MAX_REQUEST_BYTES,
        max_request_header_size=MAX_REQUEST_BYTES,
    )
    threading.Thread(target=server.run, name="khfs server", daemon=True).start()
    return [f"http://{host}:{listener.getsockname()[1]}/{secret}/" for host in hosts]


def _tune_for_serving() -> None:
    gc.freeze()  # or each collection would scan all that has been imported
    sys.setswitchinterval(0.001)  # so that a tap need not wait for work in the background
    if platform.libc_ver()[0] == "glibc":  # whose heap for each thread would double the memory
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _lan_hosts() -> Iterator[IPv4Address]:
    stats = psutil.net_if_stats()
    for interface, addresses in psutil.net_if_addrs().items():
        if interface not in stats or stats[interface].isup:
            hosts = (IPv4Address(a.address) for a in addresses if a.family == socket.AF_INET)
            yield from (host for host in hosts if not host.is_loopback)


def _likeliest_first(host: IPv4Address) -> tuple[bool, bool, bool]:
    """Home networks mostly start with 192.168, and those of containers with 172."""
    return not str(host).startswith("192.168."), host.is_link_local, str(host).startswith("172.")


def application(desk: Desk, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.register_blueprint(_routes(desk), url_prefix=f"/{secret}")

    @app.before_request
    def guard() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), secret.encode()):
            abort(403, "Open the address that khfs has printed. It is another at each start.")
        if not _is_an_address(request.host) or _is_from_another_site():
            abort(403, "Open the address just as khfs has printed it.")

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Stale)
    def stale(_: Stale) -> Response:
        return _json({"state": desk.state()}, 409)

    @app.errorhandler(BadInput)
    @app.errorhandler(Refused)
    @app.errorhandler(Undecided)
    def refused(error: Exception) -> Response:
        return _json({"trouble": in_one_line(error)}, 422)

    return app


def _is_an_address(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ip_address(name))
    return False


def _is_from_another_site() -> bool:
    """A link from elsewhere, as in a message, may open the page, but nothing behind it."""
    own = request.host_url
    if f"{request.headers.get('Origin', own.rstrip('/'))}/" != own:
        return True
    if request.endpoint in ("table.page", None):
        return False
    is_cross_site = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    return is_cross_site or not (request.referrer or own).startswith(own)


def _routes(desk: Desk) -> Blueprint:
    routes = Blueprint("table", __name__)

    @routes.get("/")
    def page() -> str:
        return live_page()

    @routes.get("/state")
    def state() -> Response:
        return _json({"state": desk.state(unless=request.args.get("unless"))})

    @routes.post("/command")
    def command() -> Response:
        return _json(desk.carry_out(_body(Request)))

    @routes.post("/preview")
    def preview() -> Response:
        return _json(setup.preview(_body(Setting)))

    @routes.get("/<version>/reason/<int:card>/<int:place>")
    def reason(version: str, card: int, place: int) -> Response:
        return _json(desk.analysis(version).reason(card, place))

    @routes.get("/<version>/advice")
    def advice(version: str) -> Response:
        return _json(advice_by_room(desk.analysis(version)))

    @routes.get("/<version>/rivals")
    def rivals(version: str) -> Response:
        return _json(desk.analysis(version).rivals.to_json())

    @routes.get("/<version>/corrections")
    def mends(version: str) -> Response:
        return _json(desk.corrections(version))

    @routes.get("/replay")
    def replay() -> str:
        record = desk.analysis(None).record
        return page_of(tell(record).data, record.title, back="./")

    return routes


def _body(kind: type[T]) -> T:
    """A form on another site cannot send JSON's type, and a script there has to ask first."""
    if not request.is_json:
        abort(415)
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise BadInput(f"the request cannot be read: {error}") from None


def _json(value: object, status: int = 200) -> Response:
    text = json.dumps(value, default=msgspec.to_builtins, separators=(",", ":"))
    return Response(text, status, mimetype="application/json")
