"""The server answers only its own page, and refuses bad requests in plain words."""

import re
import socket
import sys

import httpx
import psutil
import pytest
from serving import SYMBOL, draw, serving, until

from scip_spot.review.app import ROUTES


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    with serving(folder, draw(folder / "plan.pdf")) as running:
        running.ask("POST", "symbols", SYMBOL)
        yield running


def test_it_listens_on_loopback_only(server):
    connections = psutil.Process(server.process.pid).net_connections()
    assert [tuple(each.laddr) for each in connections if each.status == "LISTEN"] == [
        ("127.0.0.1", server.address.port)
    ]


@pytest.mark.parametrize("token", ["", "wrong", "%C3%A9"])
def test_every_route_needs_the_token(server, token):
    routes = [(method, re.sub(r"\{\w+\}", "1", path)) for method, path, _ in ROUTES]
    for method, path in [*routes, ("GET", "/"), ("GET", f"/static/{token}/index.html"), ("GET", "/nothing")]:
        answer = server.client.request(method, f"{path}?token={token}&ticket={token}", headers={"X-Token": ""})
        assert (answer.status_code, "token" in answer.json()["error"]) == (403, True), path


def test_the_page_and_its_files_need_no_header_or_cookie(server):
    page = httpx.get(server.address, trust_env=False)
    base = server.address.join(re.search(r'<base href="(.*?)">', page.text)[1])
    names = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(.*?)"', page.text)
    types = {httpx.get(base.join(name), trust_env=False).raise_for_status().headers["content-type"] for name in names}
    assert {"text/javascript; charset=utf-8", "text/css; charset=utf-8"} <= types
    assert "set-cookie" not in page.headers


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost:PORT", 200),
        ("Origin", "http://127.0.0.1:PORT", 200),
        ("Host", "other.example:PORT", 403),
        ("Host", "127.0.0.1.example:PORT", 403),
        ("Host", "127.0.0.1:1", 403),
        ("Origin", "http://other.example", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, header, value, status):
    headers = {header: value.replace("PORT", str(server.address.port))}
    assert server.client.get("/api/state", headers=headers).status_code == status


@pytest.mark.parametrize("path", ["/", "/api/sheets/1/tile?scale=1&x=0&y=0", "/nothing", "/static/wrong/main.js"])
def test_every_answer_restricts_the_browser(server, path):
    headers = server.client.get(path).headers
    assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
    assert headers["x-content-type-options"] == "nosniff"
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(headers["content-security-policy"].split("; "))
    assert "unsafe" not in headers["content-security-policy"]


@pytest.mark.parametrize("name", ["%2e%2e/app.py", "..%2fapp.py", "vendor", "%00"])
def test_only_the_pages_own_files_are_served(server, name):
    assert server.client.get(f"/static/{server.address.params['token']}/{name}").status_code == 404


BAD = [
    *[("POST", "symbols", body, 400) for body in ["{", "[]", "{}", "[" * 100_000, b"\xff", "1" * 5000]],
    ("POST", "symbols", " " * 4_000_001, 413),
    ("POST", "symbols", '{"name": "a", "sheet": 1, "box": [0, 0, NaN, 9]}', 400),
    ("POST", "symbols", '{"name": "a", "sheet": true, "box": [17, 17, 39, 43]}', 400),
    ("POST", "symbols", '{"name": "a", "sheet": 9, "box": [17, 17, 39, 43]}', 404),
    ("POST", "symbols", '{"name": "blank", "sheet": 1, "box": [20, 80, 40, 100]}', 400),
    ("POST", "symbols", '{"name": "\\ud800", "sheet": 1, "box": [17, 17, 39, 43]}', 400),
    ("POST", "symbols", '{"name": "a", "sheet": 1, "box": [17, 17, 39, 43], "erased": [[1, [[1]]]]}', 400),
    (
        "POST",
        "symbols",
        '{"name": "a", "sheet": 1, "box": [17, 17, 39, 43], "erased": [[1e9, [[1e9, 0], [0, 0]]]]}',
        400,
    ),
    ("PATCH", "symbols/1", '{"name": " "}', 400),
    ("PATCH", "symbols/x", '{"name": "a"}', 404),
    ("DELETE", "symbols/" + "9" * 30, "", 404),
    ("DELETE", "examples/99", "", 404),
    ("POST", "examples", '{"item": "none"}', 400),
    ("POST", "decisions", '{"items": ["none"], "decision": "accepted"}', 400),
    ("POST", "decisions", '{"items": "none", "decision": "accepted"}', 400),
    ("POST", "decisions", '{"items": [], "decision": {}}', 400),
    ("POST", "matches", '{"sheet": 1, "symbol": 99, "box": [0, 0, 9, 9]}', 400),
    ("POST", "matches", '{"sheet": 1, "symbol": 1, "box": [9, 9, 0, 0]}', 400),
    *[("PUT", "threshold", f'{{"value": {value}}}', 400) for value in ["NaN", "1e999", "7", '"0.5"', "9" * 400]],
    ("POST", "search", '{"sheets": [9]}', 404),
    ("POST", "zones", '{"name": "a", "sheet": 1, "polygon": [[0, 0], [1, 1]], "excluded": false}', 400),
    ("POST", "zones", '{"name": "a", "sheet": 1, "polygon": [[0], [1], [2]], "excluded": false}', 400),
    ("PATCH", "zones/9", '{"name": "a"}', 404),
    ("POST", "tags", '{"item": "none", "tag": "A"}', 400),
    ("POST", "legends", '{"sheet": 1, "box": [0, 0, 9, 9], "rows": []}', 400),
    ("POST", "legends", '{"sheet": 1, "box": [0, 0, 9, 9], "rows": [7]}', 400),
    ("POST", "legends/reading", '{"sheet": 9, "box": [0, 0, 9, 9]}', 404),
    ("POST", "comparison", "", 400),
    ("GET", "comparison/changes/0/old", "", 404),
    *[("GET", f"sheets/1/tile?scale={scale}&x=0&y=0", "", 400) for scale in ["3", "0", "-1", "nan", "65536", "x"]],
    ("GET", "sheets/1/tile?scale=1&x=-1&y=0", "", 400),
    ("GET", "sheets/1/tile?scale=1&x=1&y=0", "", 404),
    ("GET", "sheets/plan.pdf/tile?scale=1&x=0&y=0", "", 404),
    ("GET", "sheets/1/crop?box=0,0,9,9&size=99999", "", 400),
    ("GET", "sheets/1/crop?box=0,0,1e-320,1e-320&size=99", "", 400),
    ("GET", "sheets/1/crop?box=0,0,9&size=99", "", 400),
    ("GET", "items/none/thumbnail", "", 404),
    ("GET", "export/doc", "", 404),
    ("GET", "undo", "", 405),
]


@pytest.mark.parametrize(("method", "path", "body", "status"), BAD, ids=lambda value: str(value)[:40])
def test_a_bad_request_changes_nothing(server, method, path, body, status):
    before = server.ask("GET", "pulse")
    answer = server.client.request(method, f"/api/{path}", content=body)
    assert (answer.status_code, list(answer.json())) == (status, ["error"]), answer.text
    assert server.ask("GET", "pulse") == before


def test_a_request_that_is_cut_off_does_no_harm(server):
    head = f"POST /api/symbols?{server.address.query.decode()} HTTP/1.1\r\nHost: {server.address.netloc.decode()}\r\n"
    with socket.create_connection((server.address.host, server.address.port)) as connection:
        connection.sendall(f"{head}Content-Length: 99\r\n\r\n{{".encode())
    assert len(server.ask("GET", "state")["symbols"]) == 1


def test_the_browser_is_given_an_address_that_works_once(tmp_path):
    (tmp_path / "browser.py").write_text("import sys; open('opened', 'w').write(sys.argv[1])")
    with serving(tmp_path, draw(tmp_path / "plan.pdf"), browser=f"{sys.executable} browser.py %s") as running:
        opened = until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text(), 60)
        assert running.address.params["token"] not in opened
        assert httpx.get(opened, follow_redirects=True, trust_env=False).url == running.address
        assert httpx.get(opened, trust_env=False).status_code == 403
