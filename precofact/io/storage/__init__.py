"""Files on a local disk, a shared disk or `s3://`, addressed by plain strings."""

import hashlib
import json
import os
import posixpath
import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa
import pyarrow.fs as pafs

from precofact.io.storage.retries import retried
from precofact.schema.errors import PrecofactError

_S3 = "s3://"
SHIPPED = "shipped://"  # weights in the package, which each worker has in a place of its own
# What a file browser leaves in any folder that it shows. Listings leave these out.
_LITTER = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini")


def is_remote(path: str) -> bool:
    return path.startswith(_S3)


def absolute(path: str | os.PathLike[str]) -> str:
    """The same place for every process, whatever its working directory."""
    path = os.fspath(path)
    if path.startswith((_S3, SHIPPED)):
        return path.rstrip("/")
    return os.path.abspath(os.path.expanduser(path))


def place(path: str) -> str:
    """The same for every name of one file."""
    return path.rstrip("/") if "://" in path else os.path.realpath(absolute(path))


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "precofact" / name


@cache
def _s3(bucket: str, endpoint: str | None) -> pafs.FileSystem:
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    if not endpoint:  # the variables give the node's region, which need not be the bucket's
        try:
            region = pafs.resolve_s3_region(bucket)
        except OSError as error:
            if not region:
                raise PrecofactError(f"cannot find the bucket {bucket}: {error}") from None
    return pafs.S3FileSystem(endpoint_override=endpoint, region=region or "us-east-1")


def _check_name(path: str) -> None:
    """Arrow takes only UTF-8 names, and so do the outputs, which say where a passage is from."""
    try:
        path.encode()
    except UnicodeEncodeError:
        shown = os.fsencode(path).decode(errors="backslashreplace")
        raise PrecofactError(f"{shown}: the name is not UTF-8; rename it") from None


def locate(path: str) -> tuple[pafs.FileSystem, str]:
    _check_name(absolute(path))
    if is_remote(path):
        key = absolute(path).removeprefix(_S3)
        return _s3(key.split("/")[0], os.environ.get("AWS_ENDPOINT_URL")), key
    if path.startswith(SHIPPED):
        path = str(Path(__file__).parents[2] / "weights" / path.removeprefix(SHIPPED))
    if "://" in path:
        raise PrecofactError(f"{path}: only local paths and s3:// addresses are supported here")
    return pafs.LocalFileSystem(), absolute(path)


def _kind(path: str) -> pafs.FileType:
    filesystem, key = locate(path)
    return filesystem.get_file_info(key).type


def exists(path: str) -> bool:
    return _kind(path) != pafs.FileType.NotFound


def is_folder(path: str) -> bool:
    return _kind(path) == pafs.FileType.Directory


def _path_of(info: pafs.FileInfo) -> str:
    try:
        return info.path
    except UnicodeDecodeError as error:  # it is refused only if it is opened
        return os.fsdecode(error.object)


def _entries(folder: str, recursive: bool) -> dict[str, pafs.FileInfo]:
    filesystem, key = locate(folder)
    selector = pafs.FileSelector(key, recursive=recursive, allow_not_found=True)
    found = {posixpath.relpath(_path_of(i), key): i for i in filesystem.get_file_info(selector)}
    return {
        name: found[name]
        for name in sorted(found)
        if not _LITTER.fullmatch(posixpath.basename(name))
    }


def list_names(folder: str) -> list[str]:
    return list(_entries(folder, recursive=False))


def _walk(folder: str) -> dict[str, pafs.FileInfo]:
    return {name: info for name, info in _entries(folder, recursive=True).items() if info.is_file}


def list_files(folder: str) -> dict[str, int]:
    """The size of every file under `folder`, by relative path, in sorted order."""
    return {name: info.size for name, info in _walk(folder).items()}


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def stamp(folder: str) -> str:
    """A short text that changes whenever a file under `folder` does."""
    files = [(name, info.size, info.mtime_ns) for name, info in _walk(folder).items()]
    return fingerprint(absolute(folder), files)


def file_stamp(path: str) -> tuple[int, int]:
    filesystem, key = locate(path)
    info = filesystem.get_file_info(key)
    return info.size, info.mtime_ns


def open_file(path: str) -> pa.NativeFile:
    filesystem, key = locate(path)
    return filesystem.open_input_file(key)


def remove(path: str) -> None:
    filesystem, key = locate(path)
    with suppress(FileNotFoundError):
        (filesystem.delete_dir if is_folder(path) else filesystem.delete_file)(key)


@retried
def copy_file(source: str, target: str) -> None:
    (source_system, source_key), (target_system, target_key) = locate(source), locate(target)
    if not is_remote(target):
        os.makedirs(os.path.dirname(target_key), exist_ok=True)
    pafs.copy_files(
        source_key,
        target_key,
        source_filesystem=source_system,
        destination_filesystem=target_system,
    )


def copy_folder(source: str, target: str) -> None:
    for name in list_files(source):
        copy_file(f"{source}/{name}", f"{target}/{name}")


def local_copy(remote: str) -> str:
    """Downloads an `s3://` folder, once for each version of its content."""
    folder = cache_folder("downloads") / stamp(remote)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):
        if not folder.exists():
            Path(f"{folder}.draft").mkdir(exist_ok=True)
            copy_folder(remote, f"{folder}.draft")
            Path(f"{folder}.draft").rename(folder)
    return str(folder)


@contextmanager
def replacing(path: str) -> Iterator[Path]:
    """Yield a local file to write. It becomes `path` only if the block ends without an error."""
    _, key = locate(path)
    folder = Path(tempfile.gettempdir()) if is_remote(path) else Path(key).parent
    draft = folder / f".{uuid.uuid4().hex}.draft"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield draft
        if is_remote(path):  # an object appears only once its upload is complete
            copy_file(str(draft), path)
        else:
            draft.replace(key)
    except OSError as error:
        raise PrecofactError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def read_json(path: str) -> Any:
    with open_file(path) as file:
        return json.loads(file.read())


def read_manifest(path: str, of: str, newest_format: int) -> Any:
    content = read_json(path)
    if (found := content["format_version"]) > newest_format:
        raise PrecofactError(
            f"{of} has format version {found}, and this precofact reads up to {newest_format}. "
            "Upgrade precofact"
        )
    return content


def write_bytes(path: str, content: bytes | pa.Buffer) -> None:
    with replacing(path) as draft:
        retried(draft.write_bytes)(content)


def write_text(path: str, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: str, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")
