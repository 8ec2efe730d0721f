"""Find a data set's archive on this computer, or download it once."""

import os
from dataclasses import dataclass
from pathlib import Path

import pooch

from rsgan_np.errors import InputError

TIMEOUT = 5  # seconds of silence from the server


@dataclass(frozen=True)
class Archive:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def cache_folder() -> Path:
    """The only folder that downloads are written to."""
    return Path(pooch.os_cache("rsgan_np"))


def folders() -> list[Path]:
    """Where to look: the folder that RSGAN_DATA names, then the cache."""
    own = os.environ.get("RSGAN_DATA")
    return [Path(own).expanduser(), cache_folder()] if own else [cache_folder()]


def find(archive: Archive) -> Path | None:
    """The archive's path if it is already here, whole or not."""
    paths = (folder / archive.name for folder in folders())
    return next((path for path in paths if os.path.isfile(path)), None)


def fetch(archive: Archive) -> Path:
    """The path of a checked copy. A file that is already here is never replaced."""
    path = find(archive)
    try:
        if path is None:
            downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT)
            cache, name = cache_folder(), archive.name
            return Path(pooch.retrieve(archive.url, archive.sha256, name, cache, None, downloader))
        if pooch.file_hash(str(path)) == archive.sha256:
            return path
        problem = f"{path} is damaged: its sha256 is not the published file's"
    except OSError as error:  # network errors too
        cause = f"{error.filename}: {error.strerror}" if error.filename else type(error).__name__
        problem = f"Could not {'read' if path else 'download'} {archive.name} ({cause})"
    except ValueError:
        problem = f"The download of {archive.name} is damaged: its sha256 is wrong"
    raise InputError(
        f"{problem}. Get {archive.url} and save it as {path or folders()[0] / archive.name}, "
        "or set RSGAN_DATA to a folder that holds it. The data set `toy` needs no download."
    )
