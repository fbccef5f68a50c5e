"""Every sentence that the built-in engine can say."""

from schemas.triage import Language

Said = dict[Language, str]

ENOUGH: dict[str, Said] = {
    "problem": {"en": "It says where the problem is and what happens.", "zh": "说明了问题的位置和现象。"},
    "steps": {"en": "It says what happens and how to reproduce it.", "zh": "说明了现象和复现方法。"},
    "log": {"en": "It says what happens and shows the error.", "zh": "说明了现象，并附有报错信息。"},
    "question": {"en": "The question is specific enough to answer.", "zh": "问题足够具体，可以解答。"},
    "feature": {"en": "It says what is wanted.", "zh": "说明了想要的功能。"},
}

_LACKS: dict[str, Said] = {
    "system": {"en": "which service or page it is about", "zh": "涉及哪个服务或页面"},
    "symptom": {"en": "what exactly happens", "zh": "具体现象"},
    "steps": {"en": "how to reproduce it", "zh": "如何复现"},
    "error": {"en": "what the error is", "zh": "报错内容"},
    "time": {"en": "when it started", "zh": "何时开始"},
    "impact": {"en": "who is affected", "zh": "影响范围"},
    "goal": {"en": "what the aim is", "zh": "想达到的目的"},
}

ACTIONS: dict[str, Said] = {
    "outage": {
        "en": "Call the on-call person, check the latest changes, and roll back if one lines up.",
        "zh": "通知值班人员，检查最近的发布和配置变更，时间吻合就先回滚。",
    },
    "overload": {
        "en": "Call the on-call person, find what is saturated, and shed load or scale up.",
        "zh": "通知值班人员，找出被打满的资源，先限流或扩容。",
    },
    "breach": {
        "en": "Call security now: cut off the access, rotate exposed credentials and keep the logs.",
        "zh": "立即通知安全负责人：切断访问，轮换泄露的凭据，保留日志。",
    },
    "security": {
        "en": "Confirm the exposure in private, check whether it was used, and plan the fix.",
        "zh": "私下确认暴露范围，检查是否已被利用，并安排修复。",
    },
    "performance": {
        "en": "Measure the slow path, and compare it with the time before it slowed.",
        "zh": "测量慢在哪一步，并与变慢之前的指标对比。",
    },
    "question": {
        "en": "Answer in the thread, and add the answer to the docs if it is missing.",
        "zh": "在讨论串中解答；文档里没有的话补充进去。",
    },
    "feature": {
        "en": "Confirm the need with the reporter, and add it to the backlog.",
        "zh": "与提出人确认需求，加入待办列表。",
    },
    "steps": {
        "en": "Follow the steps given, fix the cause and add a regression test.",
        "zh": "按给出的步骤复现，修复后补上回归测试。",
    },
    "log": {
        "en": "Trace the pasted error to its source, and check recent changes there.",
        "zh": "根据贴出的报错定位代码，检查该处最近的改动。",
    },
    "time": {
        "en": "Check what changed around the time it started, then reproduce it.",
        "zh": "查看问题开始前后有哪些变更，再尝试复现。",
    },
    "bug": {
        "en": "Reproduce it, then check the logs and recent changes.",
        "zh": "先复现，再查看日志和最近的变更。",
    },
    "declined before": {
        "en": "The team chose not to fix reports like this one. Decide whether that holds here.",
        "zh": "团队曾决定不修复类似的问题，请确认这次是否同样处理。",
    },
}


def lacking(topics: list[str], language: Language) -> str:
    parts = [_LACKS[topic][language] for topic in topics]
    return f"没有说明{'、'.join(parts)}。" if language == "zh" else f"It does not say {', or '.join(parts)}."
