"""Find a data set's archive on this computer, or download it once."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from rsgan_np.errors import InputError

CONNECT_TIMEOUT = 3.5  # seconds; short, so that a computer that is offline says so soon
RETRIES = 2  # pooch waits 1 s and then 2 s


@dataclass(frozen=True)
class Archive:
    url: str
    sha256: str
    mirrors: tuple[str, ...] = ()  # other addresses of the same bytes

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def cache_folder() -> Path:
    """The only folder that downloads are written to."""
    import pooch

    return Path(pooch.os_cache("rsgan_np"))


def own_folder() -> Path | None:
    own = os.environ.get("RSGAN_DATA")
    return Path(own).expanduser() if own else None


def find(archive: Archive) -> Path | None:
    """Look for the archive in the RSGAN_DATA folder and then in the cache, without checking it."""
    for folder_of in own_folder, cache_folder:
        if (folder := folder_of()) and os.path.isfile(folder / archive.name):
            return folder / archive.name
    return None


def fetch(archive: Archive) -> Path:
    """Return the path of a copy with the right checksum. An existing file is never replaced."""
    path = find(archive)
    try:
        if path is None:
            return _download(archive)
        if hashlib.sha256(path.read_bytes()).hexdigest() == archive.sha256:
            return path
        problem = f"{path} is damaged: its sha256 is not the published file's"
    except OSError as error:
        problem = f"Could not {'read' if path else 'download'} {archive.name} ({error})"
    place = path or (own_folder() or cache_folder()) / archive.name
    raise InputError(
        f"{problem}. Get {' or '.join([archive.url, *archive.mirrors])} and save it as {place}, "
        "or set RSGAN_DATA to a folder that holds it. The data set `toy` needs no download."
    )


def _download(archive: Archive) -> Path:
    """Try each address once. Then retry those that answered with an error."""
    import pooch
    import requests
    from pooch.downloaders import DEFAULT_TIMEOUT

    downloader = pooch.HTTPDownloader(progressbar=True, timeout=(CONNECT_TIMEOUT, DEFAULT_TIMEOUT))
    causes = {}
    tries = [(url, 0) for url in (archive.url, *archive.mirrors)]
    for url, retries in tries:
        registry, urls = {archive.name: archive.sha256}, {archive.name: url}
        store = pooch.Pooch(cache_folder(), "", registry, urls, retry_if_failed=retries)
        try:
            return Path(store.fetch(archive.name, downloader=downloader))
        except OSError as error:
            causes[url] = _cause(error)
            if not retries and not isinstance(error, requests.ConnectionError | requests.Timeout):
                tries.append((url, RETRIES))
        except ValueError:
            causes[url] = "the download is damaged: its sha256 is wrong"
    raise OSError("; ".join(f"{url.split('/')[2]}: {cause}" for url, cause in causes.items()))


def _cause(error: BaseException) -> str:
    """Describe the root cause, such as an expired certificate, rather than "too many retries"."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return str(error) or type(error).__name__
