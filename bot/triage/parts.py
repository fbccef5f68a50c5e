"""A Slack message as a part of a report: its words, masked, and the files worth reading."""

import asyncio
import re
from contextlib import suppress

from w3lib.encoding import html_to_unicode

from agent.triage.gate import Cleaned, clean
from bot.slack.api import Json, SlackApi, SlackRefusal, SlackUnsure
from bot.slack.reading import decode, raw_text
from schemas.record import Part, Record

LARGEST_FILE = 20 * 2**20
_MOST_FILES = 3
_TEXT_TYPES = re.compile(r"text/|application/(json|xml|x-ndjson|(x-)?yaml)")
_TEXT_NAMES = (".log", ".txt", ".out", ".err", ".trace")
_KEPT_OF_FILE = ("id", "url_private", "url_private_download")


def part_of(message: Json, bot_user: str) -> Part:
    cleaned = clean(decode(_own_mention(bot_user).sub("", raw_text(message))))
    attached = [file for file in message.get("files") or [] if file.get("mode") != "tombstone"]
    readable = [file for file in attached if _is_text(file)][:_MOST_FILES]
    return Part(
        ts=message["ts"],
        text=cleaned.text,
        edited_at=float((message.get("edited") or {}).get("ts", 0)),
        masked=cleaned.masked,
        shortened=cleaned.shortened,
        files=[{name: file[name] for name in _KEPT_OF_FILE if name in file} for file in readable],
        unread_files=len(readable) < len(attached),
    )


def record_of(channel: str, message: Json, part: Part) -> Record:
    return Record(
        channel=channel,
        ts=part.ts,
        thread=message.get("thread_ts") or part.ts,
        reporter=message.get("bot_id") or message.get("user") or "",
        from_bot=is_from_bot(message),
        parts=[part],
    )


def is_from_bot(message: Json) -> bool:
    return bool(message.get("bot_id")) or message.get("user") in (None, "USLACKBOT")


def mentions(message: Json, bot_user: str) -> bool:
    return bool(_own_mention(bot_user).search(message.get("text") or ""))


async def with_files_read(slack: SlackApi, part: Part, patience: float) -> Part:
    """Each file is cut by itself, so that a long one cannot push the others out.

    If Slack does not hand them over in time, the part stays as it is.
    """
    try:
        read = await asyncio.wait_for(asyncio.gather(*(_read(slack, file) for file in part.files)), patience)
    except TimeoutError:
        return part
    texts = [text for text in read if text]
    joined = clean("\n".join(text.text for text in texts))
    found = {
        "file_text": joined.text,
        "masked": [*part.masked, *(kind for text in texts for kind in text.masked)],
        "shortened": any(each.shortened for each in (*texts, joined)) or part.shortened,
        "unread_files": part.unread_files or None in read,
    }
    return part.model_copy(update=found)


async def _fetch(slack: SlackApi, file: Json) -> bytes:
    while True:
        with suppress(SlackUnsure):
            return await slack.download(file, LARGEST_FILE)
        await asyncio.sleep(1)


async def _read(slack: SlackApi, file: Json) -> Cleaned | None:
    try:
        content = await _fetch(slack, file)
    except SlackRefusal:
        return None
    return await asyncio.to_thread(lambda: clean(html_to_unicode("charset=utf-8", content)[1]))


def _is_text(file: Json) -> bool:
    named_so = (file.get("name") or "").lower().endswith(_TEXT_NAMES)
    is_text = named_so or file.get("mode") == "snippet" or _TEXT_TYPES.match(file.get("mimetype") or "")
    return bool(is_text) and file.get("size", 0) <= LARGEST_FILE


def _own_mention(bot_user: str) -> re.Pattern[str]:
    return re.compile(rf"<@{bot_user}(\|[^>]*)?>[:,，]? ?")
