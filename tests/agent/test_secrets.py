"""The secrets here are made when the tests run, so that no scanner takes this file for a leak."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.secrets import MASK, mask_secrets

ALPHABET = string.ascii_letters + string.digits
PASSWORD_PLACES = r"""DB_PASSWORD={}
{{"password": "{}", "user": "ada"}}
{{\"password\":\"{}\"}}
<password>{}</password>
<name>db.password</name> <value>{}</value>
--password {} --verbose
my password is {} and it fails
I reset the password to nothing, the old pw: {}
user: bob pass: {}
creds are admin / {}
login: ada@example.com/{}
*Password:* {}
**password**: {}
password     = {}
"password" => "{}"
password := "{}"
password="{}
密码是{}，登不上
账号 admin 密码 {}
密码：{}
postgres://app:{}@db.internal:5432/app
redis://:{}@cache:6379
Server=db;User Id=sa;Password={};Database=x
curl -s -u admin:{} https://example.com
mysqldump -uroot -p{} shop
sshpass -p {} ssh box
redis-cli -h cache -a {}
docker login -u me -p {}
CREATE USER app IDENTIFIED BY '{}';""".splitlines()
PASSWORD_PLACES += ["password:\n  {}\n", "- name: DB_PASSWORD\n  value: {}"]
TOKEN_PLACES = """export AWS_SECRET_ACCESS_KEY={}
{{"client_secret": "{}"}}
X-Api-Key: {}
SECRET_KEY_BASE={}
PAYMENTS_KEY={}
"auth": "{}=="
Authorization: {}
Authorization: Basic {}
-H 'authorization: Bearer {}'
Cookie: session={}; theme=dark
JSESSIONID={}
my key is {}
the key is {} and it gives a 403
key: {}
SK={}
密钥：{}
https://example.com/hook?access_token={}&page=2
https://example.com/blob?sig={}
https://{}@errors.example.com/2
https://hooks.slack.com/services/T0/B0/{}
https://discord.com/api/webhooks/123456789012345678/{}
https://open.feishu.cn/open-apis/bot/v2/hook/{}
https://api.telegram.org/bot123456789:AA{}/getMe
用sk-{}报错
sk-proj-{}
sk_live_{}
xoxb-1234-{}
xapp-1-{}
ghp_{}
glpat-{}
AIza{}
eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{}""".splitlines()
TOKEN_PLACES += [
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    "-----BEGIN PRIVATE KEY-----\n{}",
    '"private_key": "-----BEGIN PRIVATE KEY-----\\n{}\\n',
]
INNOCENT = """Password reset emails arrive an hour late
the password is incorrect, it says
password: required field is not shown
Forgot password 404s on mobile
the password reset_token column is too short
password = os.environ["DB_PASSWORD"]
password = getPassword(user)
password=${DB_PASSWORD}
password=********
PWD=/home/app/current
token expired after 3600 seconds
Unexpected token: '}' at line 3
max_tokens=4096 is refused
token: undefined
secretName: payments-tls
the cache key is user:12345678:profile
idempotency_key=0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0
tests pass: 120 of 122
hadoop-auth:jar:3.5.0-SNAPSHOT:compile
the blackboxapp.blackboxagent extension hangs
sk-learn-upgrade-to-version-2-breaks-ci
commit 9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c broke it
http://localhost:3000/@vite/client is a 404
https://registry.example.com:443/@scope/pkg
it cannot parse -----BEGIN RSA PRIVATE KEY----- and now prod is down
password SHA256 hashing is slow
Forgot password iOS17 crash
password UTF-8 characters fail
密码SHA256加密太慢
token count=128000 exceeded
login: /api/v2/sessions returns 500
the cache key is 9f8e7d6c5b4a39281706f5e4d3c2
密码错误，登录不了
修改密码后token失效""".splitlines()


def made_up(seed, length):
    return "Kq7" + "".join(random.Random(seed).choices(ALPHABET, k=length))


@pytest.mark.parametrize(
    ("place", "length"),
    [*((place, 7) for place in PASSWORD_PLACES), *((place, 33) for place in TOKEN_PLACES)],
)
def test_a_pasted_secret_is_taken_out_and_the_report_is_kept(place, length):
    for seed in range(20):
        secret = made_up(seed, length)
        masked = mask_secrets(f"Login fails.\n{place.format(secret)}\nIt began today.")
        assert secret[:5] not in masked.text
        assert secret[-5:] not in masked.text
        assert masked.text.startswith("Login fails.\n")
        assert masked.text.endswith("It began today.")
        assert masked.kinds
        assert mask_secrets(masked.text) == (masked.text, [])


@pytest.mark.parametrize(
    "password",
    [
        "correcthorse",
        "123456",
        "Tr0ub4dor&3",
        "$ecr3tPw",
        "pässwörd1",
        "ab'cd12345",
        "Abc(123x",
        '"two words"',
    ],
)
@pytest.mark.parametrize("place", ["password={}", "password: {}"])
def test_a_password_of_any_look_goes_whole(place, password):
    assert mask_secrets(place.format(password)) == (place.format(MASK), ["password"])


def test_a_password_with_an_at_sign_or_a_slash_goes_whole_from_an_address():
    assert mask_secrets("postgres://app:p@ss/w0rd@db:5432/app").text == f"postgres://app:{MASK}@db:5432/app"


@pytest.mark.parametrize("between", [" ", ",", ":", "\n", " SK=", " and the other half "])
def test_both_halves_of_an_aws_key_go(between):
    pasted = f"AKIA{made_up(1, 13).upper()}{between}{made_up(2, 18)}/{made_up(3, 15)}"
    assert mask_secrets(pasted) == (MASK + between + MASK, ["AWS key"])


@pytest.mark.parametrize("text", INNOCENT)
def test_talk_about_secrets_is_left_alone(text):
    assert mask_secrets(text) == (text, [])


FRAGMENTS = [
    "password",
    "token",
    "密码",
    "://",
    "-----BEGIN PRIVATE KEY-----",
    "bearer ",
    " is ",
    "Kq7x91Zt",
    MASK,
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(" :=@\"'`\n\\/;&a1", max_size=3)).map("".join))
def test_the_text_changes_just_when_a_kind_is_named(text):
    masked = mask_secrets(text)
    assert (masked.text != text) == bool(masked.kinds)


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "unit",
    [
        *("a", " ", "password", 'password="', "password:\n", "token=a.", "token=a ", "://a:", "curl ", "sk-"),
        *("eyJaaaaaaaaa-", "SG.aaaaaaaaaaaaaaaaa-", "-----BEGIN PRIVATE KEY-----", "xoxb-", "A_KEY=", "密码"),
    ],
)
def test_no_repetition_makes_the_time_explode(unit):
    """Linear, each takes a fraction of a second. Quadratic, it would take many minutes."""
    text = "password=" + unit * (200_000 // len(unit))
    assert len(mask_secrets(text).text) < 3 * len(text)
