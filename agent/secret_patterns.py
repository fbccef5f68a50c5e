"""Where secrets stand in pasted text. Repeats are bounded or consume what they read: time is linear."""

import re

_KNOWN_SHAPES = {
    "private key": (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?:(?!-----BEGIN)(?s:.))*?-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n){0,20}[A-Za-z0-9+/=]{16,})+)"
    ),
    "Slack token": r"(?<![A-Za-z])(?:xox[a-z]|xapp)[-.](?=[\w.-]{0,20}\d)[\w.-]{10,}",
    "webhook": (
        r"(?<=hooks\.slack\.com/)(?:services|workflows|triggers)/[\w/]{20,}"
        r"|(?:(?<=/api/webhooks/)\d{10,20}/|(?<=/bot/v2/hook/)|(?<=office\.com/webhookb2/))[\w@/-]{30,}"
    ),
    "AWS key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
    "API key": (
        r"\b(?:sk-(?=[\w-]{0,60}?[A-Za-z0-9]{16}|(?:proj|ant|svcacct)-)[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}"
        r"|whsec_\w{16,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|(?:glpat-|dckr_pat_|hvs\.)[\w-]{16,}"
        r"|(?:npm_|hf_|lin_api_|shpat_|gsk_|xai-|dop_v1_|ntn_|AKID)[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}"
        r"|SG\.[\w-]{16,40}\.[\w-]{16,}|LTAI[A-Za-z0-9]{12,}|ATATT[\w=-]{30,}|(?:bot)?\d{8,10}:AA[\w-]{30,})"
    ),
    "JWT": r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
}

# The secret half of an AWS key has no prefix. It is known by the id before it, so it is masked first.
_BESIDE_ITS_ID = (
    _KNOWN_SHAPES["AWS key"] + r"(?s:.){1,80}?(?<![A-Za-z0-9+/])"
    r"(?P<secret>(?![0-9a-f]{40})[A-Za-z0-9+/]{40})(?![A-Za-z0-9+/])"
)

# Unquoted, a value runs to a space, a closing quote, or the next `&name=` or `;Name=`.
_BARE = r"""(?:(?![;&][A-Za-z_][A-Za-z_ ]{0,30}=)[!#-&(-_a-~\u00c0-\u052f]|["'`](?=[A-Za-z0-9])){4,}"""
_QUOTED = r"""\\"[^"\n]{4,200}\\"|"(?:[^"\\\n]|\\.){4,200}"|'[^'\n]{4,200}'|`[^`\n]{4,200}`|“[^”\n]{4,200}”"""
_VALUE = rf"(?P<secret>{_QUOTED}|{_BARE})"
_OPTIONS = r"\b[^\n]{0,200}? "
_TOKEN = r"[\w.~+/=-]"

_POSITIONS = [
    ("password", r"://[^\s:/@]{0,100}:(?!\d{1,5}[/?])(?P<secret>[^\s/]{1,100}(?:/[^\s/]{0,60})?)@(?=[\w\[])"),
    ("token", r"://(?P<secret>(?=[a-zA-Z]{0,60}\d)[A-Za-z0-9]{24,100})@"),
    (
        "password",
        rf"\b(?:curl{_OPTIONS}(?:-u|--user) ?[\"']?[^\s:]{{1,100}}:"
        rf"|(?:mysql(?:dump|admin)?|mariadb){_OPTIONS}-p(?!\s)"
        rf"|sshpass -p ?|(?:docker login|mongo(?:sh)?){_OPTIONS}-p |redis-cli{_OPTIONS}-a "
        rf"|(?i:identified by|with password) (?=['\"])){_VALUE}",
    ),
    ("password", r"(?i:<(?:password|passwd|secret|api_?key)>)(?P<secret>[^<\n]{4,200})</"),
    (
        "token",
        rf"(?i:authorization\\?[\"']?[:=] ?\\?[\"']?(?:bearer|basic|token) )(?P<secret>{_TOKEN}{{8,}})",
    ),
    ("token", rf"(?i:\bbearer )(?P<secret>(?={_TOKEN}{{0,60}}\d){_TOKEN}{{12,}})"),
    ("token", r"(?i:[?&](?:sig|signature|x-amz-signature|key|auth)=)(?P<secret>[\w%.+/=-]{16,})"),
    (
        "token",
        r"(?:[A-Z]_KEY|SESS(?:ION)?ID|(?i:\bauth(?:orization)?))[\"']? ?[:=] ?[\"']?"
        r"(?P<secret>(?=[\w+/-]{0,40}\d)[\w+/-]{20,}=*)",
    ),
    (
        "token",
        r"(?:(?:(?m:^)|[,.;] |(?i:\b(?:the|this|with|using) ))(?i:key)|\bSK)(?: is | ?[:=] ?)[\"'`]?"
        r"(?P<secret>(?=[A-Za-z]{0,40}\d)(?=\d{0,40}[A-Za-z])[A-Za-z0-9]{24,})(?![\w/-])",
    ),
    (
        "password",
        r"(?i:\b(?:creds|credentials|login)(?: are| is|:) )[\w.@-]{1,60} ?/ ?"
        r"(?P<secret>(?=\S{0,40}\d)(?=\S{0,40}[A-Za-z])[!-.0-~]{6,})(?![!-~])",
    ),
    ("token", r"(?i:\bcookie: ?)(?P<secret>[\w.-]{1,60}=[^\n\"']{12,})"),
]

_NAME = (
    r"(?i:pass(?:word|wd|phrase|code)|pwd|\bpw|secret(?:_key_base)?|token|credentials?"
    r"|(?:api|app|access|account|auth|encryption|licen[cs]e|master|private|secret|signing"
    r"|subscription)[ _-]?key|\b(?:my|our) key)"
)
_ONLY_WITH_A_SIGN = r"(?i:_pass)|\bpass(?=: ?[^\s:]{0,30}[A-Za-z][\d@!#$])"
_CHINESE_NAME = r"密码|密碼|口令|密钥|秘钥|令牌|授权码"
# A name may be quoted or bold. In Kubernetes and XML settings, the value is a field of its own.
_SIGN = (
    r"""[\\"'*`]{0,3}(?:\s{1,40}value(?=:)|</name>\s{0,40}<value(?=>))?[ \t]{0,30}"""
    r"""(?P<sign>:=|=>?|[:：]|(?<=<value)>)(?![=:] |:)(?:\*{1,2} )?[ \t]{0,30}"""
    r"(?:\n[ \t]{0,30}(?=[^\s:]{0,60}\d[^\s:]{0,60}(?:\n|\Z)))?"
)
_NAMED = [
    rf"(?P<name>{_NAME}|{_ONLY_WITH_A_SIGN}){_SIGN}{_VALUE}",
    rf"(?P<name>{_NAME})(?: for \S{{1,40}})?(?P<link>(?: is| was| (?:re)?set to| changed to)?:? )"
    rf"(?!{_NAME}){_VALUE}",
    rf"(?P<name>{_CHINESE_NAME}|{_NAME})(?P<link> ?(?:改成|改为|[是为為])?[:：= ]{{0,2}})"
    rf"(?<![A-Za-z])(?![_.-]){_VALUE}",
]

BY_POSITION = [
    (kind, re.compile(pattern, re.ASCII))
    for kind, pattern in [
        ("AWS key", _BESIDE_ITS_ID),
        *((kind, f"(?P<secret>{shape})") for kind, shape in _KNOWN_SHAPES.items()),
        *_POSITIONS,
    ]
]
BY_NAME = [re.compile(pattern, re.ASCII) for pattern in _NAMED]
