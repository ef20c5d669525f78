"""Find the secrets that their place gives away: in a URL, in a command, or after the name of an account."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from vaultdream.notes.secrets.labels import Kind, Label, listed
from vaultdream.notes.secrets.values import Span, Tie, looks_secret

VALUE = r"""(?P<value>"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|`[^`\n]{1,200}+`|[^\s`"']{1,500}+)"""
ARGUMENTS = r"(?:[^\n`|]|(?<=\\)\n){0,200}?\s"
NAME = r"""["'`]?[\w.@\\+-]{1,80}+["'`]?"""

# The flag after which each program takes a password.
FLAGS = {
    r"mysql\w*+|mariadb[\w-]*+|7z[az]?|(?:un)?rar": "-p",
    r"sshpass|useradd|mongo\w*+|login|cqlsh|rdesktop|vncviewer": "-p ?",
    r"redis-cli|valkey-cli": "-a ",
    r"sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool": "-P ?",
    r"ldap[a-z]++|add-generic-password": "-w ",
    r"ssh-keygen": "-[NP] ",
    r"openssl": "(?:-k |-pass(?:in|out|word)? pass:)",
    r"snmp[a-z]++": "-[cAX] ",
    r"p(?:link|scp)": "-pw ",
    r"w?x?freerdp3?": "/p:",
    r"secret set": "(?:-b|--body) ",
    r"curl|https?|xh|lftp|etcdctl": r"""(?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:,]{1,100}+[:,]""",
    r"smbclient|rpcclient": r"""-U ?["']?[^\s%]{1,100}+%""",
    r"net use": r"/user:\S++ ",
}
PROGRAM = re.compile(rf"\b(?:{'|'.join(FLAGS)})\b")
READS_A_PASSWORD = (
    r"(?:sudo [^\n|]{0,30}?-\w?S|[^\n|]{0,120}?--(?:password-stdin|with-token|passphrase-fd)|kinit|cryptsetup|passwd)"
)

# Here any value is a password, unless it is a placeholder.
STATED = (
    r"://[^\s/:]{0,200}+:(?!\d++/)(?P<value>[^\s`\"]{1,200})@",
    r":(?P<value>[^\s`\":]{1,200})@(?:tcp|unix)\(",
    r"(?:sqlplus|expdp|impdp|jdbc:oracle:thin)[ :]\w++/(?P<value>[^\s@`]++)",
    r"(?:hooks\.slack\.com/\w++|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/\w++)/(?P<value>[\w/@-]++)",
    r"uthorization\W{1,4}(?i:bearer|basic|token|bot|apikey) +(?P<value>[\w.+/=~-]{8,}+)",
    rf"(?:echo|printf)(?: -n| '%s(?:\\n)?')? {VALUE} ?\| ?{READS_A_PASSWORD}",
    r"""echo ["']?[\w-]++:(?P<value>[^\s"']++)["']? ?\| ?(?:sudo )?(?:chpasswd|base64)""",
    rf"(?:sudo -S|--password-stdin|--with-token)[^\n<]{{0,120}}+<<< ?{VALUE}",
    rf"(?:identified|IDENTIFIED) (?i:(?:with \w++ )?by) (?=[\"']|\S++;){VALUE}",
    rf"htpasswd -\w*b\w*+ (?:[/.]\S++ |\S*passwd\S*+ )?\S++ {VALUE}",
    rf"(?:wpa_passphrase|add_user|change_password|net user) {NAME} {VALUE}",
    rf"ConvertTo-SecureString (?:-String )?{VALUE}",
    rf"""(?:auth ?= ?|BasicAuth|\.login|NetworkCredential)[(\[]["'][^"'\n]{{1,80}}+["'], ?(?=["']){VALUE}""",
    r":(?:\d{4,5}|\*):(?:[a-z][\w-]*+|\*):[a-z][\w-]*+:(?P<value>[^\s`:]++)(?!:)",  # A line of `.pgpass`.
)
# Here the value may as well be a port, a path or a host, so it has to look like a password.
INTRODUCED: tuple[tuple[Kind, str], ...] = (
    ("password", rf" -[uU] ?{NAME}{ARGUMENTS}-[pPw] ?(?!\d++\s){VALUE}"),
    ("password", rf"(?:AUTH(?<!\wAUTH)|vault login|vault operator unseal) (?:default )?{VALUE}"),
    ("login", r":(?<=\w:)(?P<value>[^\s`\":/]{1,200})@[a-z\d]"),
    ("key", r"://(?P<value>[^\s/:@]{16,200}+):?@"),
)
# What follows a label such as "login", up to the password: " as ada / " or " (staging): ada:".
AFTER_A_LOGIN = re.compile(
    rf"""(?:[^\n:.]{{0,40}}?(?P<link>:|\b(?:as|with|is|are)\b))?[* ]++{NAME}(?P<slash> / |/|:(?!/)){VALUE}"""
)


def secrets(text: str) -> Iterator[Span]:
    for program in PROGRAM.finditer(text):
        flag = next(flag for name, flag in FLAGS.items() if re.fullmatch(name, program[0]))
        command = re.compile(f"{ARGUMENTS}{flag}(?!-){VALUE}").match(text, program.end())
        yield from _values([command] if command else [], "password", Tie.STATED)
    for pattern in STATED:
        yield from _values(re.finditer(pattern, text), "password", Tie.STATED)
    for kind, pattern in INTRODUCED:
        yield from _values(re.finditer(pattern, text), kind, Tie.INTRODUCED)
    for pair in _usual_pair().finditer(text):
        yield from _values([pair], "password" if pair["slash"] == " / " else "login", Tie.INTRODUCED)


def after_an_account(text: str, label: Label) -> Iterator[Span]:
    """Yield the password in "Login: ada / marigold". Unless the pair is plainly given, it has to look like one."""
    if label.kind in ("login", "password") and (pair := AFTER_A_LOGIN.match(text, label.end)):
        is_named = re.search(r"[:`]|\b(?:as|with)\b", text[label.end : pair.start("slash")])
        is_plain = is_named and (pair["slash"] == " / " or _usual_pair().search(pair[0]))
        is_linked = is_named or pair["link"]
        yield from _values([pair], "password" if is_linked else "login", Tie.STATED if is_plain else Tie.INTRODUCED)


@cache
def _usual_pair() -> re.Pattern[str]:
    """Match a password after an e-mail address or after an account's usual name."""
    users = "|".join(map(re.escape, sorted(listed("user"))))
    return re.compile(rf"(?:\b(?:{users})|@[\w-]{{1,60}}+\.[\w.-]{{2,60}}+)`?(?P<slash> / |/|:(?!/|\d++\b)){VALUE}")


def _values(matches: Iterable[re.Match[str]], kind: Kind, tie: Tie) -> Iterator[Span]:
    for match in matches:
        start, value = match.start("value"), match["value"]
        is_quoted = len(value) > 2 and value[0] in "`\"'" and value[-1] == value[0]
        start, value = (start + 1, value[1:-1]) if is_quoted else (start, value.rstrip(".,;)"))
        if looks_secret(value, kind, tie):
            yield start, start + len(value)
