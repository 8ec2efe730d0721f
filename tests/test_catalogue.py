"""Named sets: downloads from a loopback server, and the real archives where they are present."""

import hashlib
import io
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from rsgan_np.data import catalogue, download
from rsgan_np.data.catalogue import is_available, load_dataset
from rsgan_np.data.download import Archive
from rsgan_np.data.reader import read_dataset
from rsgan_np.errors import InputError


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Point `filmtrust` at a made-up archive on a loopback server, with an empty cache."""
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("ratings.txt", "1 1 4\n2 1 0.5\n2 2 3\n")
        archive.writestr("trust.txt", "1 2 1\n3 1 1\n")
    site = SimpleNamespace(body=file.getvalue(), status=200, requests=0, cache=tmp_path / "cache")
    site.sha256, site.busy, site.pauses = hashlib.sha256(site.body).hexdigest(), 0, []

    class Handler(BaseHTTPRequestHandler):
        timeout = 0.2

        def do_GET(self):
            site.requests += 1
            self.send_response(503 if site.requests <= site.busy else site.status)
            self.end_headers()
            self.wfile.write(site.body)

    def point_at(port):
        site.url = f"http://127.0.0.1:{port}/films.zip"
        monkeypatch.setitem(catalogue.ARCHIVES, "filmtrust", [Archive(site.url, site.sha256)])

    site.point_at = point_at
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=site.pauses.append))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("RSGAN_DATA", raising=False)
    monkeypatch.setattr(download, "cache_folder", lambda: site.cache)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        point_at(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        server.shutdown()


def failure(site):
    """The message of a load that fails; it always says how to go on."""
    with pytest.raises(InputError) as error:
        load_dataset("filmtrust")
    message = str(error.value)
    assert site.url in message and "`toy` needs no download" in message and "\n" not in message
    return message


def test_downloads_once(site):
    assert not is_available("filmtrust") and site.requests == 0
    for _ in range(2):
        assert repr(load_dataset("filmtrust")) == "filmtrust: 3 users, 2 items, 2 likes, 2 links"
    assert is_available("filmtrust") and site.requests == 1


@pytest.mark.parametrize(("status", "cause"), [(200, "damaged"), (404, "Could not download")])
def test_a_bad_download_is_not_kept(site, status, cause):
    site.status, site.body = status, b"<html>Sign in</html>"
    message = failure(site)
    assert cause in message and str(site.cache / "films.zip") in message
    assert not any(site.cache.iterdir())


@pytest.mark.parametrize("silent", [False, True])
def test_a_server_that_refuses_or_never_answers(site, monkeypatch, silent):
    monkeypatch.setattr("pooch.downloaders.DEFAULT_TIMEOUT", 0.1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if silent:
            port.listen()
        site.point_at(port.getsockname()[1])
        assert ("timed out" if silent else "refused") in failure(site)
        assert not site.pauses  # an address that gave no answer is not tried again


def test_a_busy_server_is_tried_again(site):
    site.busy = 2
    assert load_dataset("filmtrust").m == 3 and site.requests == 3


def test_a_second_address(site, monkeypatch):
    """TLS fails at the first address, as it does when a certificate has lapsed."""
    broken = Archive(site.url.replace("http:", "https:"), site.sha256)
    monkeypatch.setitem(catalogue.ARCHIVES, "filmtrust", [broken])
    with pytest.raises(InputError, match="SSL|timed out"):
        load_dataset("filmtrust")
    monkeypatch.setitem(catalogue.ARCHIVES, "filmtrust", [replace(broken, mirrors=(site.url,))])
    assert load_dataset("filmtrust").m == 3


def test_importing_the_package_leaves_pooch_out():
    code = "import sys, rsgan_np; sys.exit('pooch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_data_folder_is_only_read(site, tmp_path, monkeypatch):
    path = tmp_path / "data" / "films.zip"
    path.parent.mkdir()
    monkeypatch.setenv("RSGAN_DATA", str(path.parent))
    path.write_bytes(site.body[:-9])
    assert f"{path} is damaged" in failure(site)
    assert path.read_bytes() == site.body[:-9]
    path.write_bytes(site.body)
    assert load_dataset("filmtrust").m == 3
    assert list(path.parent.iterdir()) == [path] and site.requests == 0
    path.unlink()
    assert load_dataset("filmtrust").m == 3
    assert not any(path.parent.iterdir()) and (site.cache / path.name).exists()


def test_toy_and_a_misspelt_name():
    assert is_available("toy") and load_dataset("toy").likes.nnz > 0
    with pytest.raises(InputError, match=r"'LastFN'\. Did you mean 'lastfm'\?"):
        load_dataset("LastFN")


def real(name, *values):
    return pytest.param(name, *values, marks=pytest.mark.real_data(name), id=name)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        real("lastfm", (1892, 17632, 92834, 25434)),
        real("douban", (2832, 30690, 554329, 35623)),
        real("epinions", (18038, 38532, 359649, 335497)),
        real("epinions-full", (49289, 139738, 495393, 487002)),
        real("filmtrust", (1642, 2071, 24188, 1853)),
    ],
)
def test_counts(name, counts):
    assert is_available(name)
    data = load_dataset(name)
    assert (data.m, data.n, data.likes.nnz, data.links.nnz) == counts
    assert (data.known - data.likes - data.dislikes).min() == 0
    assert data.stars is None if name == "lastfm" else data.stars.nnz == data.known.nnz
    assert not data.links.diagonal().any()


@pytest.mark.real_data("lastfm")
def test_lastfm_with_a_cut():
    assert is_available("lastfm")
    data = load_dataset("lastfm", min_rating=100)
    assert (data.likes.nnz, data.dislikes.nnz, data.known.nnz) == (71079, 21755, 92834)


def read_unpacked(name, files, folder):
    top = 4 if name == "filmtrust" else None  # nothing in its file says so
    with ZipFile(download.find(catalogue.ARCHIVES[name][0])) as archive:
        return read_dataset(*(archive.extract(file, folder) for file in files), max_rating=top)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        real("lastfm", ["user_artists.dat", "user_friends.dat", "artists.dat"]),
        real("filmtrust", ["ratings.txt", "trust.txt"]),
    ],
)
def test_raw_files_read_as_the_named_set(name, files, tmp_path):
    own, named = read_unpacked(name, files, tmp_path), load_dataset(name)
    assert (own.user_ids, own.item_ids) == (named.user_ids, named.item_ids)
    assert own.item_names == named.item_names
    for field in ("likes", "dislikes", "known", "links"):
        assert (getattr(own, field) != getattr(named, field)).nnz == 0


@pytest.mark.real_data("douban")
def test_raw_douban_keeps_every_user_and_item(tmp_path):
    data = read_unpacked("douban", ["douban/ratings.txt", "douban/trusts.txt"], tmp_path)
    assert (data.m, data.n, data.likes.nnz, data.known.nnz) == (2848, 39586, 554329, 894887)
