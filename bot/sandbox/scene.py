"""The demo's made-up team, and the things it offers to try. Every one is sent as if typed."""

from bot.sandbox.slack.wire import Json

PEOPLE = {"Ada Park": "ada@example.com", "Ben Osei": "ben@example.com"}
CHANNEL = "bugs"

CLEAR_REPORT = (
    "Invoice export fails for every customer since this morning's deploy.\n"
    "1. Open Billing, then Invoices\n"
    "2. Click Export CSV\n"
    "3. The page shows `500 Internal Server Error`"
)
REPORT_EXAMPLES: list[Json] = [
    {"label": "Clear report", "text": CLEAR_REPORT},
    {
        "label": "Its duplicate",
        "text": "Customers can't export invoices: Export CSV in Billing gives a 500 Internal Server Error.",
        "by_colleague": True,
    },
    {"label": "Vague", "text": "something feels slow today, not sure where"},
    {"label": "Urgent", "text": "prod is down"},
    {
        "label": "中文",
        "text": "搜索接口从昨天开始变慢，输入关键词后要等 8 秒才返回结果，平时只要 300 毫秒，每次都这样。",
    },
    {"label": "Chatter", "text": "thanks all, have a good weekend!"},
]


def mail_examples(*, chat_model: bool) -> list[Json]:
    texts = ["/mail login", "/mail", "/mail search invoice", "/mail compose"]
    if chat_model:
        texts += ["What's new in my inbox?", "Tell Jane that Tuesday at 10 works"]
    return [{"label": text, "text": text} for text in texts]


def policy(owner: str, oncall: str) -> str:
    """A `gatepost.toml`, given two member ids."""
    return f"""
[escalation]
oncall = "{oncall}"

[systems.billing]
aliases = ["invoice", "invoices", "payments", "支付"]
owner = "{owner}"

[systems.search]
aliases = ["搜索"]
owner = "{oncall}"
"""
