"""Methods about people, files and the app itself."""

from bot.sandbox.slack.methods.arguments import find_person, flag, method
from bot.sandbox.slack.wire import APP_ID, BOT_ID, BOT_USER_ID, TEAM_ID, Json, SlackError
from bot.sandbox.slack.workspace import Workspace


@method("auth.test")
def _auth_test(slack: Workspace, arguments: Json) -> Json:
    team = {"url": "https://sandbox.slack.example/", "team": "Sandbox", "team_id": TEAM_ID}
    return team | {
        "user": "gatepost",
        "user_id": BOT_USER_ID,
        "bot_id": BOT_ID,
        "is_enterprise_install": False,
    }


@method("apps.connections.open")
def _open_connection(slack: Workspace, arguments: Json) -> Json:
    return {"url": f"{slack.url.replace('http', 'ws', 1)}/link/{slack.delivery.signing_secret}"}


@method("users.info", "users:read")
def _user_info(slack: Workspace, arguments: Json) -> Json:
    if arguments.get("user") == BOT_USER_ID:
        profile = {"real_name": "Gatepost", "bot_id": BOT_ID, "api_app_id": APP_ID}
        return {
            "user": {
                "id": BOT_USER_ID,
                "team_id": TEAM_ID,
                "name": "gatepost",
                "is_bot": True,
                "profile": profile,
            }
        }
    person = find_person(slack, arguments.get("user"))
    user = person.wire()
    if flag(arguments.get("include_locale")):
        user["locale"] = person.locale
    if "users:read.email" in slack.scopes:
        user["profile"]["email"] = f"{person.handle}@example.com"
    return {"user": user}


@method("files.info", "files:read")
def _file_info(slack: Workspace, arguments: Json) -> Json:
    file = slack.files.get(arguments.get("file", ""))
    if file is None or BOT_USER_ID not in file.channel.members:
        raise SlackError("file_not_found")
    return {"file": file.wire()}
