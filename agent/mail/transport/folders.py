"""Which folder is which: by its special-use flag, then by the names that providers give it."""

from agent.mail.transport.errors import MailNotFound
from agent.mail.transport.imap import Connection
from schemas.mail import Folder, FolderRole

_NAMES: dict[FolderRole, tuple[str, ...]] = {
    "inbox": ("inbox",),
    "sent": (
        *("sent", "sent items", "sent messages", "sent mail", "已发送", "已发送邮件", "送信済み"),
        *("gesendet", "gesendete elemente", "envoyés", "éléments envoyés", "enviados", "отправленные"),
    ),
    "archive": ("archive", "archives", "archiv", "归档", "存档"),
    "drafts": ("drafts", "草稿箱", "entwürfe", "brouillons"),
    "junk": ("junk", "spam", "junk email", "junk e-mail", "垃圾邮件"),
    "trash": ("trash", "deleted items", "deleted messages", "已删除", "papierkorb", "corbeille"),
    "all": ("all mail",),
}


def list_folders(imap: Connection) -> list[Folder]:
    flagged: dict[str, str] = {}
    short_names: dict[str, str] = {}
    for flags, delimiter, name in imap.client.list_folders():
        uses = {flag.decode().lower().lstrip("\\") for flag in flags}
        if uses & {"noselect", "nonexistent"}:
            continue
        flagged |= dict.fromkeys(uses - flagged.keys(), name)
        # Some servers keep every folder under the inbox. "Clients/Sent" is nobody's Sent folder.
        short_names[name] = name.casefold().removeprefix(f"inbox{(delimiter or b'/').decode()}")
    by_name = {short: name for name, short in short_names.items()}
    roles: dict[str | None, FolderRole] = {
        flagged.get(role) or next((by_name[name] for name in names if name in by_name), None): role
        for role, names in _NAMES.items()
    }
    folders = [Folder(name=name, role=roles.get(name)) for name in short_names]
    return sorted(folders, key=lambda folder: (folder.role != "inbox", folder.role is None, folder.name))


def with_role(folders: list[Folder], *roles: FolderRole) -> str | None:
    """The folder with the first of these roles that any has."""
    return next((folder.name for role in roles for folder in folders if folder.role == role), None)


def resolve(imap: Connection, wanted: str) -> str:
    """The folder a person means, by its name in any letter case or by its role."""
    key = wanted.casefold()
    if key == "inbox":
        return "INBOX"
    folders = list_folders(imap)
    roles = [role for role, names in _NAMES.items() if key == role or key in names]
    matches = (
        [folder.name for folder in folders if folder.name == wanted]
        or [folder.name for folder in folders if folder.name.casefold() == key]
        or [folder.name for folder in folders if folder.role in roles]
        or [folder.name for folder in folders if folder.role == "all" and "archive" in roles]
    )
    if not matches:
        known = ", ".join(folder.name for folder in folders[:40])
        raise MailNotFound(f"There is no folder “{wanted}”. The folders are: {known}.")
    return matches[0]


def searchable(imap: Connection) -> list[str]:
    folders = list_folders(imap)
    if everything := with_role(folders, "all"):
        return ["INBOX", everything]
    return [folder.name for folder in folders if folder.role not in ("trash", "junk", "drafts")]


def create(imap: Connection, name: str) -> str:
    personal = imap.client.namespace().personal if imap.client.has_capability("NAMESPACE") else None
    full_name = f"{personal[0][0] if personal else ''}{name}"
    imap.client.create_folder(full_name)
    imap.client.subscribe_folder(full_name)
    return full_name
