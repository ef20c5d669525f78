"""Judge whether a value looks like a secret. The more plainly its place says so, the less it has to look the part."""

import re
from enum import IntEnum

from vaultdream.notes.secrets import labels
from vaultdream.notes.secrets.labels import Kind, listed

Span = tuple[int, int]


class Tie(IntEnum):
    """How closely a value is tied to a label."""

    NONE = 0  # There is no label.
    NEAR = 1  # "The password changed, so try X first."
    INTRODUCED = 2  # "The password for the replica is X until May."
    STATED = 3  # "Password: X", `DB_PASSWORD=X` or `mysql -pX`.


PLACEHOLDER = re.compile(
    r"""(?x)
      \$(?:[{(]|env:|(?:[A-Z_0-9]++|[a-z_]++|[a-z]++(?:[A-Z][a-z]++)++)\W*$) | %\w++%$ | %\(?\w*+\)?s?$  # Variables
    | [<⟨] | \{[{\w\s.}]*+$ | \[\D*+$ | \(\D*+$                                                        # Brackets
    | \W*+$ | .*(?:\.\.\.|…|\*\*\*|•••|⟨|(?i:xxxx))                                                    # Masks
    | (?i:x++$|(?:your|my)[_ -]?(?:api|key|token|pass\w*$)|your[_ -]|.*[_-]here$)                      # Samples
    """
)
# These say where a secret is, or are code that reads it.
REFERENCE = re.compile(
    r"""(?x)
    # URLs and paths
      [a-z][a-z0-9+]*+:// | arn: | .*\]\( | (?:~|\.\.?)?/(?:[\w.-]++/?)++$(?<![A-Z0-9]{2}) | ~/ | [A-Za-z]:\\
    | [a-z_-]++(?:/[a-z_.-]++)++/?$ | \.[a-z][\w.-]*+$
    # Files and hosts
    | [\w./@*-]*\.(?:md|json|env|txt|ya?ml|toml|ini|conf|cfg|pem|key|pub|crt|p12|pfx|jks|kdbx|gpg|age|enc|lock|log|xml
        |sh|ps1|py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|sql|html|css|c|h|cpp|com|org|net|io|dev|local|internal)
      (?:[:\#][\w-]++)?$
    # Constants, flags and YAML tags
    | [A-Z][A-Z0-9]*+(?:_[A-Z][A-Z0-9]*+)++(?:$|=) | --?[a-z][a-z-]*+$ | !(?:vault|secret|Ref)\b
    # Calls, subscripts and attributes
    | [A-Za-z_.:]++\d{0,3}+[A-Za-z_.:]*+(?:\(|\[|<)(?:[\w"'.,\s$*]*+$|.*[)\]>]$|["']) | [a-z_.]++[(\[]
    | (?!(?:[A-Z][a-z]++\.?)++$)\.?[A-Za-z_]++(?:(?:\.|::|->)[A-Za-z_]++)++!?$
    """
)
# Names that have digits or symbols in them, and are nobody's password.
TECHNICAL = re.compile(
    r"""(?xi)
    # Dates and versions
      \d{4}-\d\d(?:-\d\d)?(?:T[\d:.]++Z?)? | (?<![a-z0-9])v?\d++(?:\.[\dx]++)++\w*+ | (?<![a-z0-9])v\d{1,2}(?!\d)
    | (?-i:(?<=[a-z])V\d{1,3}(?!\d)) | @\d{1,3}$(?<![a-z]@123)
    # Algorithms, types and products
    | (?:sha|md|aes|rsa|hs|rs|es|ps|base|utf|u?int|float|fp|bf|crc|win|arm|amd|x86[_-]|iso|rfc|pkcs|fips)-?\#?
      (?:8601|4096|2048|1024|512|384|256|192|128|64|32|16|12|8|5|3|2|1)(?!\d)
    | (?:oauth|argon|pbkdf|wpa|http|tls|fido|saml|blake|python|sqlite|boto|log|ipv|web|ec|route5|psycopg|jinja|neo)
      [1-6](?!\d)
    | (?:ed|curve|x)25519 | chacha20 | poly1305 | secp256[kr]1 | x\.?509 | auth0 | 1password | utf8mb4 | c\+\+\d*+
    | [ki]\d{1,2}[sn]\b | a11y | e2e | 2fa | (?<![a-z0-9])[sr][23](?![a-z0-9]) | \b[ui](?:8|16|32|64)\b
    | (?:string|varchar|char|layer|phase|step)-?\d{1,2}\b
    # Tickets and entries
    | ^(?-i:[A-Z]{1,6})(?:-[A-Z]{0,3}\d{1,5})++$ | ^[\w/-]*\#\d{1,5}$(?<!\d{4}) | ^(?-i:[A-Z]{1,3})\d{1,4}$
    | (?:issue|pr|bug|gh)\#\d++ | ^vd-[0-9a-f]{12}$
    # Numbers with their units
    | ^[~<>+]?\d[\d,.–-]*+(?:-?[a-z]{1,10}|%)?(?:/[a-z]++)?\+?$ | 0x[0-9a-f]{1,4}\b | \b\d++[kmgtb]b?\b
    """
)
ADDRESS = re.compile(r"[\w.+-]*+@(?:[a-z][a-z0-9-]*+(?:[./][a-z0-9-]++)*+|v?\d++(?:\.\d++)++)(?::\S*+)?$")
ACCOUNT = re.compile(r"[\w.@-]++:")
WORD_AND_NUMBER = re.compile(r"[A-Za-z][a-z]{4,}+(\d{2,}+)[a-z]?$")
DIGIT_FOR_A_LETTER = re.compile(r"(?<=[a-z])[01345](?=[a-z])")
IDENTIFIER = re.compile(r"_*+[a-z]++(?:_[a-z]++)++$|[A-Za-z][a-z]++(?:[A-Z][a-z]*+)++$")
INFLECTED = re.compile(
    r"(?i)(?:\w++-)?[a-z]{2,}(?:[^e]ed|able|ible|less)$|(?:auto|per)-\w++$|\w++-(?:only|use|specific|side)$"
)
DIGITS = re.compile(r"\d{3,48}[#*]?$|\d{1,6}(?:[ -]\d{1,6}){1,7}$")
GROUPS = re.compile(r"[A-Za-z0-9]{4,8}(?:[ -][A-Za-z0-9]{4,8}){1,11}$")
DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d){0,2}$")
HEX = re.compile(r"(?i)(?:0x)?[0-9a-f-]++$")
TOKEN_LETTERS = re.compile(r"[A-Za-z0-9_+/=.~:%|!$-]++$")
RUN = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|\d++")
VOWEL = re.compile(r"[aeiou]")
LONG_WORD = re.compile(r"[A-Za-z][a-z]{3,}+")
SYMBOL = re.compile(r"[!@#$%&*]|\?(?!$)")
TYPED = re.compile(r"[\w!@#$%^&*+~?.=-]++$")
FORMULA = re.compile(r"[~=.]|^\W|[\d)]\*|\*\d|_.*_")
RANDOM_FROM = 16  # Characters. A shorter value is judged as a password.
SHORTEST_PASSWORD = 6  # A shorter value counts only if a label leads to it.
COMMIT_LENGTHS = (*range(7, 13), 40)


def looks_secret(value: str, kind: Kind, tie: Tie) -> bool:
    if value.isalpha() and len(value) < RANDOM_FROM and tie < Tie.STATED:
        return False
    if len(value) < (SHORTEST_PASSWORD if tie <= Tie.NEAR else 3) or PLACEHOLDER.match(value) or _is_remark(value):
        return False
    if DIGITS.match(value):
        return _is_code(value, kind, tie)
    if _is_random(value) and not ("://" in value or value.startswith(("~/", "./"))):
        return _is_token(value, kind, tie)
    if REFERENCE.match(value):
        return False
    if tie is Tie.STATED and kind in ("password", "key"):
        return len(value) >= (4 if kind == "password" else 6)
    if kind == "code" and tie >= Tie.INTRODUCED and GROUPS.match(value):
        return any(map(str.isdigit, TECHNICAL.sub("", value))) or value.isupper()
    if kind == "login" and tie >= Tie.INTRODUCED and (account := ACCOUNT.match(value)):
        return _is_password(value[account.end() :], "password", tie)
    return _is_password(value, kind, tie)


def _is_remark(value: str) -> bool:
    """Tell whether a value only says something about the secret, as "expired" and "ask Dana" do."""
    first, *rest = value.lower().split() or [""]
    if not rest:
        return first in listed("remark") or labels.names_a_secret(first) or bool(INFLECTED.match(first))
    return first in ("ask", "see") or bool(first.endswith("ed") and rest[0] in listed("remark"))


def _is_code(digits: str, kind: Kind, tie: Tie) -> bool:
    if tie < Tie.INTRODUCED:
        return False
    if kind not in ("password", "code"):
        return kind != "login" and len(digits) >= RANDOM_FROM
    is_year_or_day = DATE.match(digits) and (tie < Tie.STATED or "-" in digits)
    return not is_year_or_day and sum(map(str.isdigit, digits)) >= (3 if tie is Tie.STATED and kind == "code" else 4)


def _is_random(value: str) -> bool:
    """Tell whether a long value changes between digits, capitals and small letters more often than names do."""
    if len(value) < RANDOM_FROM or not TOKEN_LETTERS.match(value):
        return False
    if HEX.match(value):
        return any(map(str.isalpha, value))
    return any(map(_changes_often, re.split("[_/.:]", TECHNICAL.sub(" ", value))))


def _changes_often(piece: str) -> bool:
    runs = RUN.findall(piece)
    letters, numbers = sum(map(len, runs)), sum(run.isdigit() for run in runs)
    joints = len(runs) - 1 - sum(map(piece.count, "-= "))
    in_words = sum(len(run) for run in runs if len(run) >= 4 and run[1:].islower() and VOWEL.search(run))
    is_of_words = numbers < 3 and 2 * in_words > letters
    return letters >= 12 and joints >= 3 and joints / letters >= (0.15 if numbers >= 2 else 0.3) and not is_of_words


def _is_token(value: str, kind: Kind, tie: Tie) -> bool:
    """Judge a random value. Commits and ids are random too, so hexadecimal digits need a closer label."""
    if not HEX.match(value):
        is_mixed = value != value.lower() and value != value.upper()
        return tie > Tie.NONE or (is_mixed and len(value) >= 32 and value[0].isalnum() and not REFERENCE.match(value))
    if kind != "code" and len(value) not in COMMIT_LENGTHS and "-" not in value:
        return tie >= Tie.NEAR
    return tie >= Tie.INTRODUCED and kind != "code"


def _is_password(value: str, kind: Kind, tie: Tie) -> bool:
    """Judge a value that a person may have chosen, by its mix of letters, digits and symbols."""
    if len(value) < SHORTEST_PASSWORD or " " in value or ADDRESS.match(value):
        return False
    rest = TECHNICAL.sub("", value)
    letters, numbers = sum(map(str.isalpha, rest)), sum(run.isdigit() for run in RUN.findall(rest))
    has_symbol, is_mixed = bool(SYMBOL.search(rest)), rest not in (rest.lower(), rest.upper())
    is_strong = len(value) >= 8 and has_symbol and is_mixed and numbers > 0
    if letters < 3:
        return False
    if kind == "password" and tie >= Tie.INTRODUCED:
        return is_strong or (bool(TYPED.match(value)) and (numbers > 0 or has_symbol or value.count("-") >= 2))
    if not (TYPED.match(value) and value.isascii()):
        return False
    if kind == "key" and tie >= Tie.INTRODUCED and len(value) >= 10 and numbers > 0:
        return True
    if HEX.match(value) and len(value) in COMMIT_LENGTHS:
        return False
    if tie is Tie.NONE or (kind == "vague" and tie is Tie.NEAR):
        return is_strong and not FORMULA.search(value)
    if is_strong or len(DIGIT_FOR_A_LETTER.findall(rest)) >= 2:
        return True
    if kind != "vague" and (word := WORD_AND_NUMBER.match(rest)) and (kind == "password" or len(word[1]) >= 3):
        return True
    if len(LONG_WORD.findall(rest)) >= 2 and not (has_symbol or rest[-1].isdigit()):
        return False  # It is a name from code, such as `LoginS2CPacket`.
    is_one_word = not any(map(value.__contains__, "-_.+"))
    if kind == "vague" or (kind != "password" and tie is Tie.NEAR):
        return len(value) >= 8 and is_one_word and numbers >= (1 if has_symbol else 2) and (is_mixed or numbers >= 3)
    is_unusual = is_mixed or has_symbol or (is_one_word and (numbers >= 2 or rest[-3:].isdigit()))
    return (numbers > 0 and is_unusual and len(value) >= 7) or (
        has_symbol and is_mixed and bool(SYMBOL.search(rest[1:-1]))
    )
