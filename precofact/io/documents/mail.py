"""A saved e-mail: who sent it and when, and its text."""

import email
import email.policy
from collections.abc import Iterator

from precofact.io.documents.blocks import About, Block, Heading, Note, Paragraph, one_line
from precofact.io.documents.html import read_html
from precofact.io.documents.plain import text_blocks


def read_mail(content: bytes) -> Iterator[Block]:
    message = email.message_from_bytes(content, policy=email.policy.default)
    subject, sent = one_line(message["subject"] or ""), getattr(message["date"], "datetime", None)
    yield About(subject, sent.date().isoformat() if sent else None)
    yield from [Heading(subject, 0)] * bool(subject)
    fields = [
        f"{name}: {one_line(message[name])}." for name in ("From", "To", "Cc") if message[name]
    ]
    fields += [f"Date: {sent.day} {sent:%B %Y}."] if sent else []
    yield from [Paragraph("\n".join(fields))] * bool(fields)
    if (body := message.get_body(("html", "plain"))) is not None:
        text = body.get_content().replace("\r\n", "\n")
        yield from read_html(text) if body.get_content_subtype() == "html" else text_blocks(text)
    if names := [part.get_filename() or "unnamed" for part in message.iter_attachments()]:
        yield Note(f"its attachments were not read: {one_line(', '.join(names))}")
