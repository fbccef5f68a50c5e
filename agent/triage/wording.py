"""What the gates say, and the question that asks for each missing thing."""

from schemas.triage import Language, TriageResult

REASONS: dict[str, dict[Language, str]] = {
    "chatter": {"en": "This does not look like a problem report.", "zh": "这看起来不是问题报告。"},
    "short": {"en": "Too short to act on.", "zh": "描述太短，无法处理。"},
    "invalid": {"en": "The model's answer was not valid: ", "zh": "模型的回答不合规范："},
    "declined": {"en": "The model declined to answer.", "zh": "模型拒绝回答。"},
    "enough": {"en": "It says enough to start work.", "zh": "信息足够，可以开始处理。"},
    "not enough": {"en": "It does not say enough to start work.", "zh": "信息不足，还无法着手处理。"},
    "passed": {"en": "Passed every gate.", "zh": "已通过全部关卡。"},
}

QUESTIONS: dict[str, dict[Language, str]] = {
    "system": {"en": "Which service, page or feature is it?", "zh": "是哪个服务、页面或功能？"},
    "symptom": {"en": "What exactly happens, and what did you expect?", "zh": "具体现象是什么？预期是什么？"},
    "steps": {"en": "What steps make it happen?", "zh": "怎样操作可以复现？"},
    "error": {"en": "Is there an error message or a log?", "zh": "有报错信息或日志吗？"},
    "time": {
        "en": "When did it start, and how often does it happen?",
        "zh": "什么时候开始的？多久出现一次？",
    },
    "impact": {"en": "Who is affected?", "zh": "影响了哪些用户？"},
    "goal": {"en": "What are you trying to achieve?", "zh": "你想达到什么目的？"},
}


def missing_topics(result: TriageResult) -> list[str]:
    """What to ask the reporter for. A text that stopped at the input gate has no verdict to say."""
    if result.outcome == "needs_info" and result.verdict and result.verdict.missing_info:
        return list(dict.fromkeys(result.verdict.missing_info))[:4]
    if result.outcome == "needs_info" or (result.outcome == "rejected" and result.stage == "input"):
        return ["system", "symptom", "time"] if result.urgent else ["system", "symptom"]
    return []


def question(topic: str, language: Language) -> str:
    return QUESTIONS[topic][language] if topic in QUESTIONS else topic
