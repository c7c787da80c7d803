"""What Word, Excel and PowerPoint files have in common: each is a zip of XML."""

import io
import zipfile

from lxml import etree

from precofact.io.documents.blocks import About, iso_date, unpacks_too_far

MAX_UNPACKED_BYTES = 2**27  # of XML; a long book has a tenth of that
MAX_PICTURE_BYTES = 2**30
_LOCKED = bytes.fromhex("d0cf11e0")  # Office wraps an encrypted file in its older container


def opened(content: bytes) -> zipfile.ZipFile:
    if content.startswith(_LOCKED):
        raise ValueError("it is locked with a password, or is in Office's old format")
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = archive.infolist()
    pictures = sum(part.file_size for part in parts if "/media/" in part.filename)
    if sum(part.file_size for part in parts) - pictures > MAX_UNPACKED_BYTES:
        raise unpacks_too_far(MAX_UNPACKED_BYTES)
    if pictures > MAX_PICTURE_BYTES:
        raise unpacks_too_far(MAX_PICTURE_BYTES)
    return archive


def properties(archive: zipfile.ZipFile) -> About:
    """Only the date of its last save: a stored title is often that of its template."""
    if (name := "docProps/core.xml") not in archive.namelist():
        return About()
    core = etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))
    return About(date=iso_date(core.findtext("{*}modified") or core.findtext("{*}created")))
