"""What a card says, in English and Chinese."""

from schemas.triage import Language

_WORDS: dict[str, tuple[str, str]] = {
    "bug": ("Bug", "缺陷"),
    "performance": ("Performance", "性能"),
    "security": ("Security", "安全"),
    "question": ("Question", "咨询"),
    "feature": ("Feature", "需求"),
    "incident": ("Incident", "事故"),
    "task": ("Task", "任务"),
    "investigation": ("Investigation", "排查"),
    "documentation": ("Documentation", "文档"),
    "wont-fix": ("Won't fix", "不予处理"),
    "input": ("input", "输入"),
    "extract": ("extract", "提取"),
    "judge": ("judge", "判断"),
    "decide": ("decide", "决策"),
    "output": ("output", "输出"),
    "problem_type": ("type", "类型"),
    "severity": ("severity", "严重程度"),
    "affected_system": ("system", "系统"),
    "actionable": ("whether it is enough to act on", "信息是否足够"),
    "category": ("category", "分类"),
    "priority": ("priority", "优先级"),
    "estimated_effort": ("effort", "工作量"),
    "should_escalate": ("escalation", "是否升级"),
    "comma": (", ", "、"),
    # Headlines
    "urgent": ("Urgent", "紧急"),
    "needs info": ("Needs more information", "需要补充信息"),
    "needs a look": ("Needs a person's look", "需要人工查看"),
    "resolved": ("Resolved", "已解决"),
    "not a report": ("Not a report", "不是问题报告"),
    "report": ("Report #{id}", "报告 #{id}"),
    # Facts
    "next": ("Next: {action}", "下一步：{action}"),
    "system": ("System: {name}", "系统：{name}"),
    "unknown": ("unknown", "未知"),
    "effort": ("Effort: {effort}", "工作量：{effort}"),
    "owner": ("Owner: {who}", "负责人：{who}"),
    "runbook": ("Runbook", "处理手册"),
    "ticket": ("Ticket {link}", "工单 {link}"),
    "no escalation": ("No escalation", "无需升级"),
    "corrected": ("Corrected by the team", "已由团队更正"),
    "taken by": ("Taken by {who}", "{who} 处理中"),
    "resolved by": ("Resolved by {who}", "已由 {who} 解决"),
    "state open": ("open", "待处理"),
    "state taken": ("in progress", "处理中"),
    "state resolved": ("resolved", "已解决"),
    # Alerts
    "alerted": ("Escalated to {who}", "已升级，并通知 {who}"),
    "escalated": ("Escalated", "已升级"),
    "alerted before": ("Escalated already, for another report of this problem", "此问题已由另一条报告升级"),
    "would alert": ("Would be escalated", "正式运行时会升级"),
    "unheard": (
        "This should be escalated, but no one was alerted. Set that up with `/triage oncall @someone`.",
        "此问题需要升级，但没有通知到任何人。请用 `/triage oncall @某人` 设置值班人。",
    ),
    "unheard outside": (
        "This should be escalated, but no one was alerted.",
        "此问题需要升级，但没有通知到任何人。",
    ),
    "failed channel": (
        "I am not in the incident channel, so nothing was posted there.",
        "我不在事故频道中，未能在那里发布。",
    ),
    "failed pager": (
        "PagerDuty refused the page. The log says why.",
        "PagerDuty 拒绝了这次呼叫，原因见日志。",
    ),
    # Questions
    "answer here": ("Reply in this thread, or edit your message.", "请在此消息列中回复，或直接编辑原消息。"),
    "words please": (
        "I cannot read pictures or this kind of file. Could you describe the problem in a few words?",
        "我无法读取图片或这类文件，能用几句话描述一下问题吗？",
    ),
    "asked enough": (
        "It still says too little for me to classify, so I leave it to a person.",
        "信息仍不足以分类，请人工查看。",
    ),
    # Duplicates
    "duplicate of": ("Duplicate of {link} ({state})", "与 {link} 重复（{state}）"),
    "repeats": ("Reported {count} times", "共报告 {count} 次"),
    "raised": ("One of them is {priority}", "其中有 {priority} 报告"),
    "related": ("Related: {link} · {state}", "相关：{link} · {state}"),
    # Notes
    "masked": (
        "I masked a secret here ({kinds}). Others can still read it in Slack, so please rotate it.",
        "我已遮盖其中的密钥（{kinds}）。其他人仍能在 Slack 中看到，请尽快更换。",
    ),
    "shortened": ("This was long, so I read only its head and tail.", "内容很长，只读取了开头和结尾。"),
    "files late": ("Slack has not handed over an attached file yet.", "Slack 还没有提供附件的内容。"),
    "unread files": ("I could not read every attachment.", "有附件未能读取。"),
    "unsure": ("Unsure of the {fields}: a person should take a look.", "不确定{fields}，请人工确认。"),
    "model slow": ("Provisional, until the chat model answers.", "临时结果，等待对话模型的回答。"),
    "model down": (
        "Provisional: the chat model is unavailable, so the built-in model answered.",
        "临时结果：对话模型暂不可用，由内置模型作答。",
    ),
    "will retry": ("I will try again.", "稍后会自动重试。"),
    "built-in": ("built-in model", "内置模型"),
    # Notices
    "call": ("{who} {link} needs you now.", "{who} 请立即处理：{link}"),
    "call again": (
        "{who} no one has answered the alert for {link} yet.",
        "{who} {link} 的告警还没有人响应。",
    ),
    "remind": ("{who} {link} is {priority}, and overdue.", "{who} {link}（{priority}）已超时。"),
    "nudge": (
        "{who} could you answer the questions above, so that someone can start on this?",
        "{who} 能回答一下上面的问题吗？这样才好着手处理。",
    ),
    "assigned": ("{who} {link} has been assigned to you.", "{who} {link} 已分配给你。"),
    "reopened": ("{who} {link} has been reopened.", "{who} {link} 已重新打开。"),
    "original resolved": ("{who} the problem that you reported is resolved.", "{who} 你报告的问题已解决。"),
    # Buttons. Take and Resolve are public names, and so the same in every language.
    "Reopen": ("Reopen", "重新打开"),
    "Correct": ("Correct", "更正"),
    "Assign": ("Assign", "分配"),
    "Why": ("Why", "查看原因"),
    "File ticket": ("File ticket", "创建工单"),
    "Email an update": ("Email an update", "用邮件通报进展"),
    "Not a duplicate": ("Not a duplicate", "不是重复"),
}


class Words:
    def __init__(self, language: Language) -> None:
        self._column = 1 if language == "zh" else 0

    def __call__(self, key: str, **values: object) -> str:
        return _WORDS[key][self._column].format(**values)

    def listed(self, keys: list[str]) -> str:
        return self("comma").join(self(key) if key in _WORDS else key for key in keys)
