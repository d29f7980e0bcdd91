"""The server's guards, tried on the loopback server that each test starts."""

import io
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from chemclass.cli import gui, main
from chemclass.errors import Argument, InputError, Message
from chemclass.study.data import Files
from chemclass.study.uploads import MAX_BYTES, Uploads

SOCKET = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
SOCKET["Sec-WebSocket-Key"] = "A" * 22 + "=="
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
FILE = (
    b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n1\r\n--b--\r\n'
)


def test_the_server_needs_its_token_keeps_its_limit_and_leaves_nothing(start_server):
    server = start_server()
    address = urlsplit(server.address)

    def ask(path, headers={}, body=None):  # noqa: B006
        connection = HTTPConnection(address.hostname, address.port, timeout=120)
        connection.request("POST" if body else "GET", path, body, headers)
        with connection.getresponse() as response:
            connection.close()
            return response

    assert address.hostname == "127.0.0.1"
    assert len(address.path) > 30
    doors = [
        ("", (), 200),
        ("page.js", (), 200),
        ("websocket/", (SOCKET,), 101),
        ("upload", (FORM, FILE), 200),
        ("download/model-1.py", (), 404),
    ]
    for path, request, status in doors:
        for wrong in ("/", address.path[:-2] + "/", address.path[:-1] + "x/"):
            assert ask(wrong + path, *request).status == 403
        assert ask(address.path + path, *request).status == status
    assert "default-src 'self'" in ask(address.path).headers["Content-Security-Policy"]
    too_much = FORM | {"Content-Length": str(2 * MAX_BYTES)}
    assert ask(address.path + "upload", too_much, FILE).status == 413

    assert len(list(server.temporary.rglob("a.csv"))) == 1
    server.process.terminate()
    assert server.process.wait(120) == 0
    assert not list(server.temporary.iterdir())


def test_what_stops_the_start_is_one_line(monkeypatch, capsys, tmp_path):
    def error(*words):
        assert main(["gui", "--no-browser", *words]) == 2
        return capsys.readouterr().err

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in error("--port", str(taken.getsockname()[1]))
    assert "no port" in error("--port", "70000")
    assert "absent.csv: No such file" in error(str(tmp_path / "absent.csv"))
    monkeypatch.setattr(gui, "find_spec", lambda name: None)
    assert 'pip install "chemclass[gui]"' in error()


@pytest.mark.parametrize("name", ["../../a.csv", "/a.csv", "..\\..\\a.csv", "C:/a.csv", "..", ""])
def test_an_upload_stays_in_its_folder_whatever_its_name(tmp_path, name):
    uploads = Uploads(tmp_path / "far" / "down")
    uploads.store([(name, io.BytesIO(b"1"))])
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    assert uploads.folder / "0" in file.parents


def test_a_browser_names_uploads_and_never_paths(tmp_path, oils):
    with pytest.raises(InputError, match="No file arrived"):
        Uploads(tmp_path).batch(str(oils))


def test_uploads_keep_their_folders_and_go_by_their_own_names(tmp_path):
    uploads = Uploads(tmp_path)
    key = uploads.store((f"woods/{wood}/1.txt", io.BytesIO()) for wood in ("oak", "elm"))
    (folder,) = uploads.batch(key)
    assert (tmp_path / key / "woods" / "elm" / "1.txt").exists()
    assert uploads.plain(Files(folder, test=(folder,))) == Files("woods", test=("woods",))
    said = uploads.plain(Message(f"{folder} is empty: ", Argument("test", folder)))
    assert said.parts == ("woods is empty: ", Argument("test", "woods"))
