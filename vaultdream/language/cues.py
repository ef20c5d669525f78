"""What a sentence, label or heading says about itself: finished, still in force, or neither."""

import re
from functools import lru_cache
from itertools import compress, count, repeat
from sys import intern
from typing import NamedTuple

from vaultdream.language import figures, vocabulary
from vaultdream.language.vocabulary import Hit
from vaultdream.language.words import (
    CODE_SPAN,
    LINK_TARGET,
    SPACED_WORD,
    WORD,
    blank_code,
    first_group,
    is_unspaced,
    may_be_unspaced,
    nfc,
    words,
)

Spoken = frozenset[str]

PATH = re.compile(r"(?<![\w./-])[\w.-]{1,200}+(?:/[\w.-]{1,200}+){2,}+|\b[A-Za-z0-9]{1,60}+(?:_[A-Za-z0-9]{1,60}+)++")
LEAD_IN = re.compile(
    r"\W{0,4}?(?:\*\*|__)(?P<bold>[^*\n]{1,160}+)(?:\*\*|__)\s*+[:：—–-]?\s*+"
    r"|(?P<bare>[^\W\d][\w ()/'-]{0,30}+)(?::\s++|:$|：)"
)
ADJECTIVE = re.compile(r"-(?<=\w-)(?<![Rr]e-)[a-z]{2,30}ed\b")  # As in "pre-scaled".
THIRD_PERSON = re.compile(r"[a-z]{2,}[^siua]s")
OPEN_BOX = re.compile(r"\[[ /]\]")
NAMES_OPEN_WORK = re.compile(r"(?i)(?:todo|fixme|future work)\W{0,2}:")
POINTS_AHEAD = re.compile(r"(?i)\W*+(?:the |our )?(next(?: \w++){0,2}?)(?: (?:is|are|will be) |\W{0,3}[:：—])")
TICK = re.compile(r"[✅✔✓☑\[](?:(?<!\[)|(?<=^\[)[xX]\])")
CAUTION = re.compile("[⚠🚨🚧⏳⛔❗❌](?<!.❌)", re.S)
SHOUTED_RULE = re.compile(r"[A-Z](?<=(?=\b(?:NEVER|ALWAYS|MUST NOT|DO NOT|DON'T|POLICY|RULE)\b).)")
SEPARATOR = r"[—–:：(（)）\[\],;|/*✅✔✓☑→.!。，；]|\s-|-\s"
LIVE = ("rule", "open", "dead_end")
WEAK = {"weak_rule": "rule", "weak_open": "open"}
PLAINLY_PAST = 1.0
PRESENT, GENERAL = -0.75, -0.5  # All that counts against `storyness`, the first up to twice.
LOWEST = 2 * PRESENT + GENERAL
TYPICAL_WORDS = 30  # A longer sentence needs more verbs to say as much.


class Reading(NamedTuple):
    words: tuple[str, ...]
    hits: tuple[Hit, ...]
    pasts: tuple[int, ...]  # Where an irregular past tense starts.
    kinds: frozenset[str]

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def starts(self, *kinds: str) -> bool:
        return self.has(*kinds) and any(hit.kind in kinds and hit.start == 0 for hit in self.hits)

    def covered_by(self, *kinds: str) -> set[int]:
        """Return the positions of the words in phrases of these kinds."""
        return {at for hit in self.hits if hit.kind in kinds for at in range(hit.start, hit.end)}

    def is_just(self, kind: str) -> bool:
        return kind in self.kinds and Hit(kind, 0, len(self.words)) in self.hits


class Marker(NamedTuple):
    word: str
    start: int
    end: int
    shelved: bool
    is_alone: bool = True  # It is set off from the title, unlike the last word of "How it is implemented".


@lru_cache(maxsize=32_768)  # The passes read the same texts one after another. This holds a thousand notes.
def read(text: str, spoken: Spoken) -> Reading:
    """Find the cues in a text. Code, paths and identifiers hold none: `never_retry` is a name, not a rule."""
    text = CODE_SPAN.sub(" x ", text) if "`" in text else text
    text = LINK_TARGET.sub(first_group, text) if "](" in text else text
    text = PATH.sub(" x ", text) if "_" in text or text.count("/") > 1 else text
    text = ADJECTIVE.sub("-x", text) if "-" in text else text
    found = tuple(map(intern, words(text)))
    hits = tuple(vocabulary.hits(found, spoken))
    kinds = _one_copy(frozenset([hit.kind for hit in hits]))
    pasts = [hit.start for hit in hits if hit.kind == "past" and hit.end - hit.start < 3] if "past" in kinds else ()
    return Reading(found, hits, tuple(pasts), kinds)


@lru_cache(maxsize=4096)
def _one_copy(kinds: frozenset[str]) -> frozenset[str]:
    """Return an equal set that is in use already. A set is large, and most texts have one of a few."""
    return kinds


def lead_in(text: str) -> tuple[str, str]:
    """Return the label that opens a block, bold or before a colon, and the text after it."""
    match = LEAD_IN.match(text)
    return ((match["bold"] or match["bare"]).strip(" :："), text[match.end() :]) if match else ("", text)


def is_upkeep(text: str, spoken: Spoken) -> bool:
    """Tell whether a line is only a routine look at the project, as "Health check, CI green" and "412 tests" are."""
    reading = read(text, spoken)
    if not (reading.has("upkeep") or (reading.has("counted") and any(map(str.isdigit, reading.words)))):
        return False
    empty = reading.covered_by("upkeep", "upkeep_subject", "counted", "filler", "session", "next_label")
    return all(at in empty or word.isdigit() for at, word in enumerate(reading.words))


def in_force(text: str, spoken: Spoken, plainly: bool = False) -> str:
    """Return why a sentence has to stay, if it says so itself: "rule", "open" or "dead_end"."""
    reading = read(text, spoken)
    if SHOUTED_RULE.search(text) or CAUTION.search(text):
        return "rule"
    if OPEN_BOX.match(text):
        return "open"
    for hit in reading.hits:
        if hit.kind in LIVE and (NAMES_OPEN_WORK.search(text) or not _only_describes(reading, hit, spoken)):
            return hit.kind
    if plainly:
        return ""
    weak = next((WEAK[hit.kind] for hit in reading.hits if hit.kind in WEAK), "")
    if weak and (storyness(text, spoken) < PLAINLY_PAST or _verbs(reading, spoken)[1]):
        return weak
    may_order = "; " in text or reading.has("order")
    clauses = (read(clause, spoken) for clause in lead_in(text)[1].split("; ")) if may_order else ()
    if any(clause.starts("order") and not _verbs(clause, spoken)[0] and len(clause.words) > 2 for clause in clauses):
        return "rule"
    # "We skipped it, so those rows have no id": the story ended, and its consequence did not.
    consequence = read(text.partition(", so ")[2], spoken) if ", so " in text else None
    return "rule" if consequence and _verbs(consequence, spoken) == (0, 1) and "now" not in consequence.words else ""


def is_live_label(label: str, spoken: Spoken) -> bool:
    reading = read(re.split(r"[(（]", label)[0], spoken)
    return (
        reading.has(*LIVE)
        or bool(CAUTION.search(label))
        or (len(reading.words) <= 5 and reading.has("live_label", *WEAK))
    )


def is_story_label(label: str, spoken: Spoken, kind: str = "story_label") -> bool:
    reading = read(re.split(r"[(（—:]", label)[0], spoken)
    covered = reading.covered_by(kind, "ledger_label")
    return bool(covered) and 2 * len(covered) >= sum(not word.isdigit() for word in reading.words)


@lru_cache(maxsize=4096)
def storyness(text: str, spoken: Spoken) -> float:
    """Score a sentence: above zero if it tells what happened, and below zero if it states how things are."""
    reading = read(text, spoken)
    past, present = _verbs(reading, spoken)
    opening = read(lead_in(text)[1], spoken)
    return (
        0.75 * min(past * min(1, TYPICAL_WORDS / max(len(reading.words), 1)), 2)
        + (0.5 if reading.has("past") else 0)
        + (0.5 if opening.words and _is_past(opening, 0, spoken) else 0)
        + (0.5 if past and reading.has("teller") else 0)
        + (1.0 if TICK.search(text) else 0)
        + (_of_figures(text, present) if figures.DIGIT.search(text) else 0)
        + PRESENT * min(present, 2)
        + (GENERAL if reading.has("general") else 0)
    )


def _of_figures(text: str, present: int) -> float:
    return (
        (1.0 if figures.has_a_hash(text) else 0)
        + (1.5 if figures.has_test_results(text) else 0)
        + (1.0 if figures.PULL_REQUEST.search(text) else 0)
        + (0.5 if not present and figures.FULL_DATE.search(text) else 0)
        + (0.5 if figures.has_measurements(text) else 0)
    )


def tenses(text: str, spoken: Spoken) -> tuple[int, int]:
    """Count the verbs of a text that are in the past, and those in the present."""
    return _verbs(read(text, spoken), spoken)


def may_be_marked(text: str) -> bool:
    return not vocabulary.MARKERS.keys().isdisjoint(words(text))


@lru_cache(maxsize=4096)
def marker(title: str, spoken: Spoken) -> Marker | None:
    """Return the word by which a title says that its work is over, if it says so without reserve."""
    if not may_be_marked(title):
        return None
    title = nfc(title)
    masked = blank_code(title, "x")
    places = list((WORD if may_be_unspaced(masked) else SPACED_WORD).finditer(masked))
    found = [place[0].lower() for place in places]
    every = vocabulary.hits(found, spoken | vocabulary.spoken_by_markers(found))
    markers = [hit for hit in every if hit.kind in ("done", "shelved")]
    # In "Texts delivered at 3 am — FIXED", the capitals show which word is the marker.
    for hit in sorted(markers, key=lambda hit: (not places[hit.start][0].isupper(), hit.start - hit.end)):
        start, end = places[hit.start].start(), places[hit.end - 1].end()
        if _ends_a_phrase(masked, start, end):
            reserved = any(
                other.kind in ("open", "weak_open", "dead_end") and other[1:] != hit[1:] for other in every
            ) or _qualified(masked, start, end, spoken)
            is_alone = _is_set_off(masked, start, end)
            return None if reserved else Marker(title[start:end].upper(), start, end, hit.kind == "shelved", is_alone)
    return None


def _is_set_off(title: str, start: int, end: int) -> bool:
    """Tell whether capitals, a dash or bracket before it, or a date after it show that a word is a marker."""
    before, word, after = title[:start], title[start:end], title[end:]
    if (word.isupper() and not title.isupper()) or is_unspaced(word[0]):
        return True
    is_dated = re.match(r"[\s*(:,]*+(?:on )?(?:\d{4}-\d\d|[A-Z][a-z]{2,8}\.? \d)", after)
    return bool(is_dated or not before.strip() or re.search(rf"(?:{SEPARATOR}|~|\d|(?i:\ball))\s*+$", before[-8:]))


def _ends_a_phrase(title: str, start: int, end: int) -> bool:
    """Tell whether a word is not followed by a noun, unlike those in "fixed seed" or "complete rewrite"."""
    before, word, after = title[:start], title[start:end], title[end:]
    if before.endswith(("-", "_")) or after.startswith("_") or re.match(r"-\w", after):
        return False
    closes = re.match(
        rf"\s*+(?:$|{SEPARATOR}|\+|[#v]?\d|(?i:in|on|by|via|at|as of|am|le|el|em)\b|[A-Z][a-z]{{2,8}}\.? \d)", after
    )
    if is_unspaced(word[0]):
        return bool(closes)
    opens = not before.strip() or re.search(rf"(?:{SEPARATOR}|\d|\bALL)\s*+$", before[-8:])
    return bool(closes) or (word.isupper() and not title.isupper() and bool(opens))


def _qualified(title: str, start: int, end: int, spoken: Spoken) -> bool:
    """Tell whether a marker is hedged in its own clause or after it. "Export does not finish — FIXED" is not."""
    own = re.split(r"[—–(（]|\s-\s|: ", title[:start])[-1]
    near = f"{' '.join(own.split()[-3:])} {title[start:]}"
    if not words(title[:start]) and (told := re.match(r"[*\]]*+\s*+(?:[:：\]]|(?<=\] ))(.*)", title[end:])):
        # After "FIXED:" comes the title, which may say "does not work". Only an exception to the marker counts.
        near = " ".join(re.findall(r"\([^()]{0,200}+\)$|(?i:\b(?:except|but|partially|mostly)\b)", told[1]))
    fraction = any(
        int(part) < int(whole)
        for part, whole in re.findall(r"(?<![\d/-])(\d{1,3}) ?(?:/|of) ?(\d{1,3})(?![\d/])", near)
    )
    percent = any(share != "100" for share in re.findall(r"(\d{1,3}) ?%", near))
    return (
        fraction
        or percent
        or "?" in near
        or read(near, spoken | vocabulary.spoken_by_markers(words(near))).has("qualifier")
    )


def _only_describes(reading: Reading, hit: Hit, spoken: Spoken) -> bool:
    """Tell whether a cue only tells what happened, as in "it was never called" and "removed a stale TODO"."""
    if reading.words[hit.start] in ("todo", "fixme", "future"):
        return (
            hit.start > 1
            and _is_past(reading, 0, spoken)
            and reading.words[0] not in ("left", "added")
            and not reading.has("qualifier")
        )
    adverb = reading.words[hit.start] in ("never", "always") and hit.end < len(reading.words)
    past, present = _verbs(reading, spoken)
    return (
        adverb
        and hit.start > 0
        and not present
        and (
            _is_past(reading, hit.end, spoken) or (past > 0 and reading.words[hit.start - 1] in ("was", "were", "had"))
        )
    )


def _verbs(reading: Reading, spoken: Spoken) -> tuple[int, int]:
    """Count the verbs in the past and those in the present. "Is stored" is present."""
    found, endings = reading.words, vocabulary.past_endings(spoken)
    leads, objects = vocabulary.single_words("before_a_noun", spoken), vocabulary.single_words("an_object", spoken)
    present = {hit.start for hit in reading.hits if hit.kind == "present"} if "present" in reading.kinds else set()
    # "Buys you", "returns the": an -s with an object after it.
    for at in compress(count(), map(objects.__contains__, found[1:])):
        if THIRD_PERSON.fullmatch(found[at]) and not (at and found[at - 1] in leads):
            present.add(at)
    past = [
        at
        for at in {*reading.pasts, *compress(count(), map(str.endswith, found, repeat(endings)))}
        if not (at and found[at - 1] in leads) and at - 1 not in present and at - 2 not in present
    ]
    return sum([_is_past(reading, at, spoken) for at in past]), len(present)


def _is_past(reading: Reading, at: int, spoken: Spoken) -> bool:
    word = reading.words[at]
    regular = (
        len(word) > 4
        and word.endswith(vocabulary.past_endings(spoken))
        and not word.endswith("eed")
        and not word.startswith("un")
    )
    return regular or at in reading.pasts
