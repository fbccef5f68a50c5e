"""Mail from other projects' test suites, with the answers those projects expect."""

import hashlib
import json
import re
from email.utils import parsedate_to_datetime
from pathlib import Path

import pytest

from agent.mail.transport import compose
from schemas.mail import SearchQuery
from tests.support.mail_servers import ME

CORPUS = Path(__file__).parents[5] / "shared/data/eml"
pytestmark = [pytest.mark.shared_data, pytest.mark.skipif(not CORPUS.exists(), reason="needs ../shared/data")]


def plain(text):
    return " ".join(text.split())


def expected_files(expected):
    # imap_tools counts a body that has a Content-ID as an attachment too.
    return [
        file for file in expected["attachments"] if file["filename"] or file["content_type"] != "text/plain"
    ]


def differences(mail, expected):
    found = {
        "subject": mail.subject,
        "from": mail.sender.address,
        "from_name": mail.sender.name,
        "reply_text": plain(mail.reply_text),
        "attachment_count": len(mail.attachments),
    } | {name: [to.address for to in getattr(mail, name) if to.address] for name in ("to", "cc", "reply_to")}
    for name in found.keys() & expected.keys():
        if found[name] != (plain(expected[name]) if isinstance(expected[name], str) else expected[name]):
            yield name, found[name], expected[name]
    for name in ("text", "text_contains"):
        if plain(expected.get(name, "")) not in plain(mail.body):
            yield name, mail.body, expected[name]
    if expected.get("html") and not expected.get("text", "").strip():
        shown = re.sub(r"(?s)<(head|style|title).*?</\1>|<.*?>|&\w+;", " ", expected["html"])
        if missing := [word for word in re.findall(r"\w+", shown) if word not in mail.body]:
            yield "html", missing
    if (
        expected.get("date_str")
        and mail.date.timestamp() != parsedate_to_datetime(expected["date_str"]).timestamp()
    ):
        yield "date", mail.date, expected["date_str"]
    if "attachments" in expected:
        files = expected_files(expected)
        listed = [
            (file.filename.removeprefix("attachment.eml"), file.content_type) for file in mail.attachments
        ]
        if listed != [(file["filename"], file["content_type"]) for file in files]:
            yield "attachments", listed, files


@pytest.fixture
async def loaded(box, deliver):
    rows = [json.loads(line) for line in (CORPUS / "expected.jsonl").read_text().splitlines()]
    deliver(*((CORPUS / row["file"]).read_bytes() for row in rows))
    return list(zip(rows, sorted(await box.newest(100), key=lambda mail: mail.ref.uid), strict=True))


async def test_every_real_mail_lists_and_reads_as_expected(box, loaded):
    found = {
        row["file"]: list(differences(await box.read(mail.ref), row["expected"])) for row, mail in loaded
    }
    assert {file: wrong for file, wrong in found.items() if wrong} == {}


@pytest.mark.dovecot  # pymap's BODYSTRUCTURE leaves out a file name that is not properly quoted.
async def test_real_mail_reads_the_same_when_it_is_too_large_to_fetch_whole(box, deliver, loaded):
    padding = b"X-Padding: " + b"\r\n ".join([b"x" * 900] * 300) + b"\r\n"
    sources = [(CORPUS / row["file"]).read_bytes() for row, _ in loaded]
    deliver(*(padding + re.sub(rb"\AFrom .*\n", b"", source) for source in sources), folder="Large")
    large = sorted(await box.newest(100, folder="Large"), key=lambda mail: mail.ref.uid)
    found = {}
    for (row, small), mail in zip(loaded, large, strict=True):
        assert await box.attachments(mail.ref) == await box.attachments(small.ref), row["file"]
        found[row["file"]] = list(differences(await box.read(mail.ref), row["expected"]))
    assert {file: wrong for file, wrong in found.items() if wrong} == {}


async def test_real_mail_can_be_searched_answered_and_forwarded(box, loaded):
    assert len(await box.search(SearchQuery(subject="まみむめも"))) == 3
    assert len(await box.search(SearchQuery(sender="jamis@37signals.com"))) == 3
    for row, summary in loaded:
        mail, files = await box.read(summary.ref), await box.attachments(summary.ref)
        assert compose.to_bytes(compose.forward(ME, mail, to=[ME], attachments=files)).isascii()
        if mail.sender.address or mail.reply_to:
            assert compose.reply(ME, mail, "Thanks", reply_all=True).in_reply_to == mail.message_id
        else:
            with pytest.raises(ValueError, match="no sender"):
                compose.reply(ME, mail, "Thanks")
        assert mail.ref in [one.ref for one in await box.thread(mail.ref, limit=100)]
        # Text is left out, as IMAP rewrites its line ends.
        digests = {file["filename"]: file.get("sha256") for file in row["expected"].get("attachments", [])}
        for file in files:
            if digests.get(file.filename) and not file.content_type.startswith(("text/", "message/")):
                assert hashlib.sha256(file.content).hexdigest() == digests[file.filename]
