"""The sentences of a prompt that the user wrote, without what was pasted, quoted or put there by a program."""

import re

from vaultdream.language.words import blank_code, flat, nfc
from vaultdream.notes import secrets

LONGEST_PROMPT = 200_000
LONGEST_LINE = 5_000
LONGEST_SENTENCE = 500
FEW_PARAGRAPHS = 4

UNPRINTABLE = re.compile("[\ud800-\udfff\x00-\x08\x0b-\x1f\x7f]")
ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.S)
# The client's own tags have a dash or an underscore. One that is never closed takes the rest.
WRAPPED = re.compile(r"<([a-z]++[_-][\w-]++)(?: [^<>]{0,300}+)?>(?:(?<=/>)|.*?(?:</\1\b[^<>]{0,300}+>|\Z))", re.S)
MARKED_UP = re.compile(r"^<([a-z]\w*+)[^<>]{0,300}+>\s*+$.*?(?:</\1>|\Z)", re.S | re.M)
FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.S)
PLACEHOLDER = re.compile(r"\[(?:Pasted text|Image) #\d[^\]]{0,40}\]")
NOT_PROSE = re.compile(
    r"""\ {4}|\t|\s*+(?:[>|$⏺⎿●{}\[<@]|\#{1,6}\ |//|/\*|--\ |\+\+\+|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d|at\ \S+\ \(
    |File\ "|Traceback|npm\ (?:ERR|WARN|warn|error)|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?)\b|E\ \ |\S+:\d+
    |(?i:error|warning|hint|fatal|help|remote)(?:\[\w+\])?:|[\w.]+(?:Error|Exception|Warning):)|.*[;{}]\s*$""",
    re.X,
)
# What follows is someone else's text.
INTRODUCES = re.compile(
    r"(?i)\b(?:wrote|writes|says?|said|reads|sent(?: me)?(?: this)?|output|logs?|error|message|e-?mail|comments?|ticket"
    r"|readme|docs?|paste[d]?|following|translate|summari[sz]e|proofread|rewrite|reword|here(?:'s| is| are)|this|text)"
    r"\b[^:.!\n]{0,60}:(?:\s|$)"
)
OWN_WORDS = re.compile(r"(?i)\b(?:I(?:'ve)? (?:\w+ )?sa(?:id|y)|remember|note|rule|memory|decision|mind|forget|save)\b")
QUOTATION = re.compile(
    r"\"[^\"\n]*+\"|“[^”]*+”|„[^“”]*+[“”]|«[^»]*+»|「[^」]*+」|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w))++'(?!\w)"
)
OPENING_MARKS = frozenset("\"“„«「'")
END = re.compile(r"[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)[.!?]*+(?:\s++|$)|[。！？]++")


def paragraphs(prompt: str, redacted: bool = True) -> list[list[str]]:
    """Each as its sentences. Of a long prompt only the two ends count: an unmarked paste stands in the middle."""
    text = prompt[:LONGEST_PROMPT].strip().replace("\r\n", "\n").replace("’", "'")
    if text.startswith("<command-"):
        text = "".join(ARGUMENTS.findall(text)[:1])
    text = secrets.without_private(nfc(UNPRINTABLE.sub("\ufffd", text)))
    for pattern in (WRAPPED, FENCED, MARKED_UP, PLACEHOLDER):
        text = pattern.sub("\n\n", text)
    text = "\n".join(secrets.redact(tuple(text.split("\n")))) if redacted else text
    found = _own(re.split(r"\n\s*\n", text))
    return [_sentences(lines) for lines in (found if len(found) <= FEW_PARAGRAPHS else [found[0], found[-1]])]


def masked(sentence: str) -> str:
    """With code and quotations filled in, so that no word in them is taken for the user's."""
    text = blank_code(sentence, "q")
    return text if OPENING_MARKS.isdisjoint(text) else QUOTATION.sub(lambda found: "q" * len(found[0]), text)


def _own(blocks: list[str]) -> list[list[str]]:
    own, is_announced = [], False
    for block in filter(str.strip, blocks):
        lines = [] if is_announced and block is not blocks[-1] else block.split("\n")
        kept, is_announced = list[str](), False
        for at, line in enumerate(lines):
            if len(line) > LONGEST_LINE or NOT_PROSE.match(line):
                continue
            lead = INTRODUCES.search(shown := masked(line)) if ":" in line else None
            if lead and not OWN_WORDS.search(shown[: lead.end()]):
                rest = shown[lead.end() :]
                # A quotation shows where it ends. Anything else may run to the end of its paragraph.
                if not rest.startswith("qq"):
                    kept.append(line[: lead.end()])
                    is_announced = not rest.strip() and at == len(lines) - 1
                    break
            kept.append(line)
        if kept:
            own.append(kept)
    return own


def _sentences(lines: list[str]) -> list[str]:
    found = []
    for line in (flat([each]) for each in lines):
        ends = [0, *(end.end() for end in END.finditer(masked(line))), len(line)]
        found += [line[start:end].strip() for start, end in zip(ends, ends[1:], strict=False)]  # noqa: RUF007
    return [sentence for sentence in found if 0 < len(sentence) <= LONGEST_SENTENCE]
