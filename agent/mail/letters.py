"""What Gatepost drafts about a report. Only the report's own words and its status are used, never a note."""

from agent.text import one_line
from agent.triage.gate import clean
from agent.triage.wording import question
from schemas.mail import Mail
from schemas.record import Record
from schemas.triage import Language

_WORDS: dict[str, dict[Language, str]] = {
    "hello": {"en": "Hello,", "zh": "你好，"},
    "asking": {
        "en": "Thank you for your report. To look into it, we need to know a little more:",
        "zh": "感谢你的反馈。为了排查，还需要了解以下信息：",
    },
    "fixed": {
        "en": "The problem that you reported has been resolved. If you still see it, please let us know.",
        "zh": "你反馈的问题已经解决。如果仍然出现，请告诉我们。",
    },
    "subject": {"en": "Update: {}", "zh": "进展：{}"},
    "about": {"en": "Here is an update on this report:", "zh": "以下问题有了新的进展："},
    "open": {"en": "Status: open. Work has not started yet.", "zh": "状态：已登记，尚未开始处理。"},
    "taken": {"en": "Status: in progress.", "zh": "状态：处理中。"},
    "resolved": {"en": "Status: resolved.", "zh": "状态：已解决。"},
    "priority": {"en": "Priority: {}", "zh": "优先级：{}"},
}


def as_report(mail: Mail) -> str:
    """No addresses and no quoted history; secrets are masked."""
    return clean(f"{mail.subject}\n\n{mail.reply_text or mail.body}").text


def questions(record: Record) -> str:
    asked = "\n".join(f"- {question(topic, record.language)}" for topic in record.questions)
    return _letter(record, _WORDS["asking"][record.language], asked)


def resolution(record: Record) -> str:
    return _letter(record, _WORDS["fixed"][record.language])


def update_subject(record: Record) -> str:
    return _WORDS["subject"][record.language].format(one_line(record.title, 80))


def update(record: Record) -> str:
    language = record.language
    facts = [_WORDS[record.status][language]]
    if record.priority:
        facts.append(_WORDS["priority"][language].format(record.priority))
    return _letter(record, _WORDS["about"][language], one_line(record.title, 500), "\n".join(facts))


def _letter(record: Record, *paragraphs: str) -> str:
    return "\n\n".join([_WORDS["hello"][record.language], *paragraphs])
