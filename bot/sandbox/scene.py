"""The demo's made-up team, and the things it offers to try. Every one is sent as if typed."""

from bot.sandbox.slack.wire import Json

PEOPLE = {"Ada Park": "ada@example.com", "Ben Osei": "ben@example.com"}
CHANNEL = "bugs"

CLEAR_REPORT = (
    "Invoice export fails for accounts with over 1,000 invoices, since Tuesday's deploy.\n"
    "1. Open Billing, then Invoices\n"
    "2. Click Export CSV\n"
    "3. The page shows `500 Internal Server Error`"
)
# Colleagues post most of these: one person's messages in quick succession may be read as one report.
REPORT_EXAMPLES: list[Json] = [
    {"label": "Clear report", "text": CLEAR_REPORT, "by": "Cy Lund"},
    {
        "label": "Its duplicate",
        "text": "Export CSV in Billing gives a 500 Internal Server Error on accounts with many invoices.",
        "by": "Dana Roy",
    },
    {"label": "Vague", "text": "something feels slow today, not sure where"},
    {"label": "Urgent", "text": "prod is down", "by": "Eli Novak"},
    {
        "label": "中文",
        "text": "搜索接口从昨天开始变慢，输入关键词后要等 8 秒才返回结果，平时只要 300 毫秒，每次都这样。",
        "by": "Wen Li",
    },
    {"label": "Chatter", "text": "thanks all, have a good weekend!", "by": "Dana Roy"},
]
COLLEAGUES = list(dict.fromkeys(example["by"] for example in REPORT_EXAMPLES if "by" in example))


def mail_examples(*, chat_model: bool) -> list[Json]:
    examples = {
        "/mail login": "Start here. The form can fill in the demo's login.",
        "/mail": "See the inbox, then read, reply or forward.",
        "/mail search invoice": "Find a customer's mail, and turn it into a report.",
        "/mail compose": "Write a mail. It waits on a card for your click.",
    }
    if chat_model:
        examples["What's new in my inbox?"] = "Ask in your own words."
        examples["Tell Jane that Tuesday at 10 works"] = "The model drafts it, and you send it."
    return [{"label": text, "text": text, "about": about} for text, about in examples.items()]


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
