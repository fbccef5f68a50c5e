"""Files of reports, in JSON Lines."""

import json


def write_jsonl(path, *rows):
    """A row that is text is written as it is."""
    lines = (row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
