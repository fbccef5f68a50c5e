"""A row's labels, however they are spelt, and the lessons that labelled rows make."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, get_args

from agent.files.rows import Row
from agent.text import one_line
from agent.triage.gate import clean
from schemas.triage import Category, Effort, Kind, Labels, Lesson, Priority, ProblemType, Severity, Topic

_NOT_PART_OF_A_LABEL = re.compile(r"[\s_'’–-]")
_BLANKS = ("", "null", "none", "nan", "n/a", "na")


def _key(value: Any) -> str:
    start = str(value).strip()[:100]  # No label is longer, and normalising can take quadratic time.
    return _NOT_PART_OF_A_LABEL.sub("", unicodedata.normalize("NFKC", start)).lower().rstrip(".。")


def _by_key(choices: Any) -> dict[str, Any]:
    return {_key(choice): choice for choice in get_args(choices)}


_YES_OR_NO = dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "是"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "0", "0.0", "否"), False
)
_CHOICES: dict[str, dict[str, Any]] = {
    "kind": _by_key(Kind),
    "problem_type": _by_key(ProblemType),
    "severity": _by_key(Severity),
    "actionable": _YES_OR_NO,
    "category": _by_key(Category),
    "priority": _by_key(Priority),
    "estimated_effort": _by_key(Effort),
    "should_escalate": _YES_OR_NO,
    "urgent": _YES_OR_NO,
}
_TOPICS = _by_key(Topic)


class LabelReader:
    """A value that is none of its field's choices is left out, and told of in `notes`."""

    def __init__(self) -> None:
        self._strays: dict[str, list[int]] = {}
        self._first_stray: dict[str, str] = {}

    def labels(self, row: Row) -> Labels:
        given = dict(row.columns)
        for contract in ("report", "verdict", "decision"):  # As `gatepost triage --json` nests them.
            if isinstance(nested := given.get(contract), dict):
                given = nested | given
        found: dict[str, Any] = {}
        for name in (*Labels.model_fields, "urgent"):
            if (key := _key(value := given.get(name))) in _BLANKS:
                continue
            if name == "affected_system":
                found[name] = one_line(clean(str(value)).text, 80) or None
            elif name == "missing_info":
                found[name] = [
                    _TOPICS[word] for word in re.findall("[a-z]+", str(value).lower()) if word in _TOPICS
                ]
            elif key in _CHOICES[name]:
                found[name] = _CHOICES[name][key]
            else:
                self._strays.setdefault(name, []).append(row.number)
                self._first_stray.setdefault(name, one_line(str(value), 30))
        if "urgent" in found and "kind" not in found:
            found["kind"] = "urgent" if found["urgent"] else "report"
        return Labels.model_validate(found)

    def lessons(self, rows: Iterable[Row]) -> list[Lesson]:
        """One for each text that has labels. Of two rows with one text, the later has the last word."""
        lessons: dict[str, Lesson] = {}
        for row in rows:
            labels = self.labels(row).model_dump(exclude_none=True)
            if labels and (text := clean(row.text).text):
                earlier = lessons.get(key := lesson_id(text))
                known = earlier.labels.model_dump(exclude_none=True) if earlier else {}
                lessons[key] = Lesson(id=key, text=text, labels=Labels(**known | labels))
        return list(lessons.values())

    def notes(self) -> list[str]:
        notes = []
        for name, numbers in self._strays.items():
            rows = ", ".join(map(str, numbers[:5])) + (
                f" and {len(numbers) - 5:,} more" if numbers[5:] else ""
            )
            choices = ", ".join(
                dict.fromkeys(str(c).lower() if isinstance(c, bool) else c for c in _CHOICES[name].values())
            )
            notes.append(
                f"`{name}` is left out in row{'s' * (len(numbers) > 1)} {rows}: "
                f"{self._first_stray[name]!r} is not one of {choices}."
            )
        return notes


def lesson_id(masked_text: str) -> str:
    """The same for the same words. It is stored in clear, so it holds nothing of the file."""
    words = " ".join(masked_text.casefold().split())
    return f"history:{hashlib.sha256(words.encode()).hexdigest()[:24]}"
