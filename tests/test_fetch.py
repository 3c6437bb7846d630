import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from bench.cards import Source
from bench.data.fetch import fetch
from bench.errors import UserError
from bench.registry import data_cards
from tests.helpers import SHARED, archive, needs_real_data

DATA = b"the data"
SHA256 = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def server(empty_cache, monkeypatch):
    state = SimpleNamespace(body=DATA, status=200, missing_bytes=0, requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            self.send_response(state.status)
            self.send_header("Content-Length", str(len(state.body) + state.missing_bytes))
            self.end_headers()
            self.wfile.write(state.body)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        state.source = lambda **fields: Source(url=f"http://127.0.0.1:{http.server_port}/data", **fields)
        yield state
        http.shutdown()


def test_a_download_is_reused_offline(server):
    source = server.source(file="data.bin", sha256=SHA256)
    assert fetch(source).read_bytes() == DATA
    server.status = 503
    assert fetch(source).read_bytes() == DATA
    assert server.requests == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"body": b"\n<!DOCTYPE html><p>We have moved"}, "an HTML page"),
        ({"body": b"other data"}, "has SHA-256"),
        ({"body": b""}, "is empty"),
        ({"missing_bytes": 100}, "could not be downloaded"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, empty_cache, change, cause):
    vars(server).update(change)
    with pytest.raises(UserError, match=cause) as error:
        fetch(server.source(file="data.bin", sha256=SHA256, page="the publisher's page"))
    for advice in ("the publisher's page", str(empty_cache / "downloads/data.bin"), "BENCH_MIRROR"):
        assert advice in str(error.value)
    assert [path for path in (empty_cache / "downloads").iterdir() if path.suffix != ".lock"] == []


def test_the_mirror_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_MIRROR", str(tmp_path))
    source = server.source(file="data.bin", sha256=SHA256)
    (tmp_path / "data.bin").write_bytes(DATA)
    assert fetch(source) == tmp_path / "data.bin"
    (tmp_path / "data.bin").write_bytes(b"damaged")
    with pytest.raises(UserError, match="has SHA-256"):
        fetch(source)
    assert server.requests == 0


def test_an_archive_is_checked_by_its_reports_alone(server):
    expected = hashlib.sha256(b"a.txt\0one\0b.txt\0two\0").hexdigest()
    source = server.source(
        file="r.tar.gz", check="bench.data.corpora.multiclinsum:content_digest", content_sha256=expected
    )
    members = {
        "p/data/y/fulltext/b.txt": b"two",
        "p/data/x/summaries/a.txt": b"no",
        "p/data/z/fulltext/a.txt": b"one",
    }
    for wrong in (
        archive(members | {"p/data/y/fulltext/b.txt": b"2"}),
        archive(members)[:60],
        b"not an archive",
    ):
        server.body = wrong
        with pytest.raises(UserError, match="not the expected data"):
            fetch(source)
    server.body = archive(members)
    assert fetch(source).read_bytes() == server.body


@needs_real_data
@pytest.mark.parametrize("name", ["multiclinsum", "mtsamples", "mesh"])
def test_the_real_files_pass_their_cards_checks(cli, monkeypatch, name):
    monkeypatch.setenv("BENCH_MIRROR", str(SHARED / "mirror"))
    code, output, _ = cli("fetch", name)
    assert (code, output.strip()) == (0, str(SHARED / "mirror" / data_cards()[name].source.file))


def test_a_large_downloads_size_is_stated_first(server, capsys, monkeypatch):
    server.status = 503
    with pytest.raises(UserError, match="HTTP 503"):
        fetch(server.source(file="data.bin", size=100_000_000))
    assert "data.bin is 0.1 GB" in capsys.readouterr().err
    with pytest.raises(UserError, match="more than is free"):
        fetch(server.source(file="data.bin", size=10**18))
    assert server.requests == 1


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--dataset mimic_rs", "physionet.org.*--data PATH"),
        ("--dataset i2b2_rs", "portal.dbmi.*--data PATH"),
        ("--dataset i2b2", "not published.*--data PATH"),
        ("--dataset sample --corpus mimic3", "physionet.org.*--corpus PATH"),
        ("--dataset sample --corpus mimic4", "mimic-iv-note.*--corpus PATH"),
        ("--dataset sample --corpus i2b2", "portal.dbmi.*--corpus PATH"),
        ("--dataset sample --ontology umls --set sampler=relatives", "uts.nlm.*--ontology PATH"),
    ],
)
def test_credentialed_data_is_never_downloaded(cli, monkeypatch, arguments, advice):
    monkeypatch.delattr("requests.get")
    code, _, errors = cli("run", "--model", "svm", *arguments.split())
    assert code == 2
    assert re.search(f"never downloaded.*{advice}", errors)
