"""The web server behind `wargym play`: one session, for this computer's own browser."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final

import msgspec
from flask import Flask, Response, abort, request
from markupsafe import Markup
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from wargym.core.errors import UserError
from wargym.data.files import to_json
from wargym.render.page import PAGE, replay_page, viewer_script
from wargym_training.play.lobby import Lobby, Setup
from wargym_training.play.session import Session

LOOPBACK: Final = "127.0.0.1"
MAX_REQUEST_BYTES: Final = 64_000  # room for two pasted army lists
SCRIPTS: Final = ["server", "aiming", "question", "pointing", "standing", "play", "start"]
HEADERS: Final = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
        "img-src data:; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Action(msgspec.Struct):
    """`version` is of the state that the person saw. `epoch` and `known` spare it old events."""

    version: int
    epoch: int = -1
    known: int = 0
    value: int = 0
    x: float = 0.0
    y: float = 0.0


ACTIONS: Final[dict[str, Callable[[Session, Action], Any]]] = {
    "choose": lambda session, sent: session.choose(sent.value),
    "move": lambda session, sent: session.move_to(sent.x, sent.y, sent.value),
    "unit": lambda session, sent: session.pick_unit(sent.value),
    "aim": lambda session, sent: session.aim(sent.x, sent.y),
    "preview": lambda session, sent: session.preview(sent.value),
    "rewind": lambda session, sent: session.rewind(sent.value),
    "undo": lambda session, _: session.undo(),
    "finish": lambda session, _: session.finish_phase(),
    "finish_game": lambda session, _: session.finish_game(),
    "hint": lambda session, _: session.hint(),
    "save": lambda session, _: session.save(),
}


def _json(document: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(document), status, mimetype="application/json")


def _check_access(home: str) -> None:
    """Another site may reach loopback through the person's browser, or by rebinding its name."""
    port = request.environ["SERVER_PORT"]
    own = [f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]
    host = request.headers.get("Host", "")
    if host not in own:
        abort(403, f"This game is served only at {own[0]}.")
    from_afar = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    origin = request.headers.get("Origin", f"http://{host}")
    if origin != f"http://{host}" or (from_afar and request.path != home):
        abort(403, "Other sites may not use this game.")
    if not secrets.compare_digest(request.path.encode()[: len(home)], home.encode()):
        abort(403, "Open the whole address that wargym play printed, with its token.")


def _body() -> bytes:
    if not request.is_json:
        abort(415, "An action is JSON.")
    return request.get_data()


def _add_start_page(app: Flask, home: str, lobby: Lobby) -> None:
    @app.get(home + "offers")
    def offers() -> Response:
        return _json(lobby.offers())

    @app.post(home + "<any(about, start):action>")
    def set_up(action: str) -> Response:
        setup = msgspec.json.decode(_body(), type=Setup)
        with lobby.lock:
            if action == "start":
                lobby.start(setup)
            return _json(lobby.about(setup))


def make_app(host: Session | Lobby, token: str) -> Flask:
    """Every address starts with the token. A cookie would also go to other ports' servers."""
    home = f"/{token}/"
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.before_request(lambda: _check_access(home))
    if isinstance(host, Lobby):
        _add_start_page(app, home, host)

    def begun() -> Session | None:
        return host.session if isinstance(host, Lobby) else host

    def seated() -> Session:
        return begun() or abort(404, "No game has begun.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> Response:
        return _json({"error": error.description}, error.code or 500)

    @app.errorhandler(UserError)
    @app.errorhandler(msgspec.DecodeError)
    def mistake(error: Exception) -> Response:
        return _json({"error": str(error)}, 400)

    @app.get(home)
    def page() -> str:
        title, body = "Wargym", Markup("<wargym-start></wargym-start>")
        if session := begun():
            title = session.rules.scenario.title or session.rules.name
            body = Markup("<wargym-play whole></wargym-play>")
        assets = Markup('<script src="play.js"></script>')
        return PAGE.format(title=f"Play {title}", assets=assets, body=body)

    @app.get(home + "play.js")
    def script() -> Response:
        text = viewer_script(*(Path(__file__).with_name("web") / f"{name}.js" for name in SCRIPTS))
        return Response(text, mimetype="text/javascript")

    @app.get(home + "state")
    def state() -> Response:
        session = seated()
        with session.lock:
            return _json(session.state())

    @app.post(home + f"<any({', '.join(ACTIONS)}):action>")
    def act(action: str) -> Response:
        session, sent = seated(), msgspec.json.decode(_body(), type=Action)
        with session.lock:
            if sent.version != session.version:
                if action in ("aim", "preview"):  # a look that a choice has overtaken is no mistake
                    return _json(None)
                abort(409, "The game has moved on in another window.")
            answer = ACTIONS[action](session, sent)
            return _json(answer or session.state(sent.epoch, sent.known))

    @app.get(home + "replay.<any(json, html):form>")
    def replay(form: str) -> Response:
        session = seated()
        with session.lock:
            if not session.game.over:
                abort(403, "The replay tells every secret, so it stays here until the game ends.")
            game = session.replay()
        text = to_json(game, indent=0) if form == "json" else replay_page(game)
        headers = {"Content-Disposition": "attachment"}
        return Response(text, mimetype="application/octet-stream", headers=headers)

    return app


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def open_server(host: Session | Lobby, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """A server on loopback only, and its address with a new token. Port 0 is any that is free."""
    try:
        # Werkzeug would print and exit if it could not bind.
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", None) or "ports are 0 to 65535"
        raise UserError(f"Cannot use port {port}: {reason}. --port 0 takes a free one.") from None
    token = secrets.token_hex(24)
    with listener:
        app = make_app(host, token)
        server = make_server(LOOPBACK, port, app, True, 1, _QuietHandler, fd=listener.fileno())
    return server, f"http://{LOOPBACK}:{server.port}/{token}/"
