"""Keep secrets and private text out of everything that leaves the memory folder.

Redaction keeps the number of lines, so that a line of the vault's copy is the same line of the note.
"""

import re
from collections.abc import Set
from functools import cache

from vaultdream.model import Lines
from vaultdream.text.patterns import lazily
from vaultdream.text.words import digest, flat, words

REDACTED, PRIVATE, FORGOTTEN = "⟨redacted⟩", "⟨private⟩", "⟨forgotten⟩"

TOKEN = lazily(
    r"""(?<![A-Za-z0-9_-])(?:
      sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}+ | sk-(?=[a-zA-Z]{0,60}\d)[A-Za-z0-9]{20,}+
    | (?:gh[pousr]|github_pat)_\w{20,}+ | gl(?:pat|rt|dt|ptt)-[\w-]{16,}+
    | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
    | (?:xox[abeprs]|xapp)-[\w-]{10,}+ | [sr]k_(?:live|test)_\w{10,}+ | whsec_[\w+/=]{16,}+
    | (?:npm|hf|gsk|r8|sbp|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|ntn|sntry[su]|glsa|figd)_(?=[A-Za-z0-9]{20})\w++
    | pypi-[\w-]{40,}+ | (?:xai|pplx|tskey-\w{3,6}|PMAK)-[A-Za-z0-9]{20}[\w-]*+ | hv[sb]\.[\w-]{20,}+
    | SG\.[\w-]{16,}+\.[\w-]{16,}+ | dapi[0-9a-f]{32} | SK[0-9a-f]{32}\b | AGE-SECRET-KEY-1[A-Z0-9]{40,}+
    | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+ | \d{8,10}:AA[\w-]{30,}+
    )""",
    re.X | re.A,
)
IN_A_TOKEN = bytes(ord("x" if bytes([code]).isalnum() or code in b"_-.:+/=" else " ") for code in range(256))
SHORTEST_TOKEN = 13
LONG_RUN = re.compile(b" " + b"x" * SHORTEST_TOKEN + b"+")
SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|account|signing)[ _-]?key|_pass|-pass|pwd)"
)
PASSWORD = r"(?:pass(?:word|phrase|code)|passwort|kennwort|contraseña|senha|mot de passe|wachtwoord|пароль)"
GAP = r"(?: {1,3}+(?:\r?\n[ \t>]*+)?|\r?\n[ \t>]*+)"  # A sentence may be wrapped anywhere.
VALUE = r"""(?P<value>"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|`[^`\n]{1,200}+`|[^\s`"']{1,500}+)"""

# Here the place alone says that the value is a secret.
# Each with the words of which a text has to have one, which spares most notes most of the search.
BY_PLACE = {
    r"://[^\s/:@]{0,200}+:(?!\d++/)(?P<value>[^\s`\"]{1,200})@": ("://",),
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]++)": (
        "hooks.slack",
        "/webhooks/",
    ),
    r"(?i)\b(?:authorization\W{1,4}(?:bearer|basic|token)|bearer) +(?P<value>[\w.+/=~-]{16,}+)": (
        "authorization",
        "bearer",
    ),
    rf"(?:PASSWORD|PASSWD|SECRET|TOKEN|_PASS|_PWD|(?:API|SECRET|ACCESS|PRIVATE)_?KEY)(?:_BASE)?={VALUE}": (
        "word=",
        "wd=",
        "secret=",
        "token=",
        "pass=",
        "key=",
        "base=",
    ),
    rf"(?:--password[= ]|sshpass -p ?|[;?&](?i:password|pwd)=){VALUE}": ("--password", "sshpass", "password=", "pwd="),
    r"\bmysql\w*+[^\n]{0,200}? -p(?P<value>[^\s`]{3,}+)": ("mysql",),
    r"(?i)\b(?:log|sign) ?in(?: as| with|:) `?[\w.@-]{1,80}+`? / `?(?P<value>[^\s`]{4,}+)": (
        "login",
        "log in",
        "signin",
        "sign in",
    ),
    r"\bcurl\b[^\n]{0,200}? (?:-u|--user) ['\"]?[^\s:]{1,100}+:(?P<value>[^\s`'\"]++)": ("curl",),
}
# Here it may as well be prose or code, so the value has to look the part.
BY_NAME = (
    rf"(?i)(?P<name>{SECRET_NAME}|{PASSWORD}|密码|パスワード|비밀번호)"
    rf"[*`\"']{{0,3}} ?(?:[:=：|](?![:=]))[* \t]{{0,6}}{VALUE}"
)
IN_PROSE = (
    rf"(?i)\b(?P<name>{PASSWORD}|api key|token|secret)(?: (?:for|of|to|on) [^\n.,;]{{1,40}}?)?"
    rf"{GAP}(?:(?:(?:is |was |has been )?(?:changed|set|reset) to|is|was|ist|lautet|es|est|é)"
    rf"(?: now| still)?:?{GAP}\**|(?=[`\"'])){VALUE}"
)
# Every name above, and every `SECRET_COLUMN`, has one of these parts and then one of these ends.
NAME_PARTS = "pass secret token key pwd kennwort contraseña senha wachtwoord пароль 密码 パスワード 비밀번호".split()
NAME_ENDS = r"(?:word|wd|phrase|code|wort|e)?(?![a-z])"
BEFORE_A_PART = 10  # The most characters of a name that stand before its part, as in "private key".
PLACEHOLDER = lazily(
    r"(?i)\$(?:[{(]|(?-i:[A-Z_0-9]+|[a-z_]+)\W*$|env:)|[<{%\[(⟨~/]|\W*$|x{3,}$|your[_-]|(?:os|process|env|self|settings|config|secrets)\.|https?://"
    r"|(?:true|false|none|null|nil|str|string|redacted|required|optional|yes|no)\W*$"
)
NOT_A_PASSWORD = lazily(
    r"(?i)(?:\w+(?:ed|ing|able|ible|less)|wrong|in(?:valid|correct)|(?:in)?sensitive|correct|valid|empty|blank|weak"
    r"|strong|safe|secure|secret|sacred|private|public|unknown|known|set|unset|reset|kept|sent|lost|gone|here|there"
    r"|same|different|fine|case-sensitive|read-only|write-only|auto-\w+|\w+ly)$"
)
KEY_BLOCK = lazily(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:[\s>]++|\\n|[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=\s*+-----END)|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*+)*+"
    r"(?:[^-]{0,8000}+-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)?"
)
TABLE_RULE = lazily(r"[\s|:-]++")
SECRET_COLUMN = lazily(rf"(?i){PASSWORD}|pass|pwd|api key")
# An unclosed tag hides the rest of the note. A tag in a code span only speaks of the tag.
PRIVATE_SPAN = lazily(r"(?is)(?:(?<!`)<private>|<private>(?!`)).*?(?:</private>|\Z)")

CREDENTIALS = (
    r"(?:credentials?|creds|passwords?|passwd|secrets|logins|(?:api|ssh|access|private|secret) (?:keys?|tokens?))"
)
SAYS_CREDENTIALS = lazily(rf"\b{CREDENTIALS}(?:$| (?:for|of|to|and|list|used)\b)|^{CREDENTIALS} \w+$")
ABOUT_CREDENTIALS = lazily(r"\b(?:no|not|never|don t|avoid|without|how|rotat\w+|leak\w*|fix\w*|hash\w*|reset\w*)\b")


def redact(lines: Lines, forgotten: Set[str] = frozenset()) -> Lines:
    text = original = "\n".join(lines)
    text = PRIVATE_SPAN.sub(lambda span: _blanked(span[0], PRIVATE), text) if "<p" in text or "<P" in text else text
    text = KEY_BLOCK.sub(lambda block: _blanked(block[0], REDACTED), text)
    if TOKEN.search(_long_runs(text)):
        text = TOKEN.sub(REDACTED, text)
    folded = text.replace("İ", "i").replace("ı", "i").casefold()  # As `re.IGNORECASE` has them.
    for pattern, signs in BY_PLACE.items():
        if any(map(folded.__contains__, signs)):
            text = re.sub(
                pattern, lambda match: _hidden(match, not PLACEHOLDER.match(match["value"].strip("`\"'"))), text
            )
    names = [found.start() for part in NAME_PARTS if part in folded for found in re.finditer(part + NAME_ENDS, folded)]
    for pattern in (BY_NAME, IN_PROSE) if names else ():
        if any(_from_nearby(pattern).match(folded, max(0, at - BEFORE_A_PART)) for at in names):
            text = re.sub(pattern, lambda match: _hidden(match, _looks_secret(match)), text)
    shown = lines if text == original else tuple(text.split("\n"))
    shown = _without_secret_columns(shown) if names and "|" in text else shown
    return tuple(FORGOTTEN if line_key(line) in forgotten else line for line in shown) if forgotten else shown


def _long_runs(text: str) -> str:
    """All that could be a token, at a fraction of the text's length."""
    data = b" " + text.encode(errors="replace")
    return b"".join([data[slice(*run.span())] for run in LONG_RUN.finditer(data.translate(IN_A_TOKEN))]).decode(
        errors="replace"
    )


def line_key(line: str) -> str:
    """How a forgotten line is recognised without being kept."""
    return digest(flat([line]), length=16)


def holds_credentials(label: str) -> bool:
    """Whether a note's name or description says that it is a store of credentials, not a rule about them."""
    if not any(map(label.lower().__contains__, ("cred", "pass", "secret", "login", "key", "token"))):
        return False
    clauses = [" ".join(words(clause)) for clause in re.split(r"[—;:(),]|\. ", label)[:2]]
    return any(SAYS_CREDENTIALS.search(clause) and not ABOUT_CREDENTIALS.search(clause) for clause in clauses)


@cache
def _from_nearby(pattern: str) -> re.Pattern[str]:
    """To try it only where a name stands, and in lower case, is many times quicker. Mostly it finds nothing."""
    return re.compile(f"(?s:.{{0,{BEFORE_A_PART}}}?)" + pattern.removeprefix("(?i)").removeprefix(r"\b"))


def _without_secret_columns(lines: Lines) -> Lines:
    result, columns = list(lines), list[int]()
    for at, line in enumerate(lines):
        cells = line.split("|")
        if len(cells) < 3:
            columns = []
        elif TABLE_RULE.fullmatch(line) and at:
            columns = [
                number
                for number, cell in enumerate(lines[at - 1].split("|"))
                if SECRET_COLUMN.fullmatch(cell.strip(" *"))
            ]
        elif columns:
            result[at] = "|".join(
                f" {REDACTED} " if number in columns and not PLACEHOLDER.match(cell.strip(" `")) else cell
                for number, cell in enumerate(cells)
            )
    return tuple(result)


def _blanked(text: str, mark: str) -> str:
    return "\n".join(mark if line.strip() else line for line in text.split("\n"))


def _hidden(match: re.Match[str], hide: bool) -> str:
    if not hide:
        return match[0]
    value = match["value"]
    quote = value[0] if value[0] in "`\"'" else ""
    stop = value[-1] if value[-1] in ".,;" else ""
    return (
        match[0][: match.start("value") - match.start()]
        + quote
        + REDACTED
        + quote
        + stop
        + match.string[match.end("value") : match.end()]
    )


def _looks_secret(match: re.Match[str]) -> bool:
    quoted = match["value"][0] in "`\"'"
    value = match["value"][1:-1] if quoted else match["value"].rstrip(".,;:)*")
    if (
        len(value) < 4
        or PLACEHOLDER.match(value)
        or re.fullmatch(r"[A-Z]++(?:_[A-Z0-9]++)++|[\w.]++\(.*|\S+\.(?:md|json|env|txt|ya?ml|toml)", value)
    ):
        return False
    has_digit = any(letter.isdigit() for letter in value)
    if not re.search(rf"(?i){PASSWORD}|pass|pwd|密码|パスワード|비밀번호", match["name"]):
        return " " not in value and (
            (len(value) >= 8 and has_digit and not value[0].isdigit())
            or (len(value) >= 20 and value.isalnum())
            or (len(value) >= 16 and has_digit)
        )
    if quoted or has_digit or re.search(r"[!@#$%^&*+=]", value):
        return True
    ends_there = match["value"][-1] in ".,;" or re.match(
        r"[ \t\r|]*+(?:\n|\Z|\()", match.string[match.end() : match.end() + 20]
    )
    return bool(ends_there) and not NOT_A_PASSWORD.match(value)
