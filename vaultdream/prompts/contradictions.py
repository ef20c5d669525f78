"""Whether something that the user typed says the same as a statement in memory, or the opposite.

People and agents word things differently, so this is looser than `comparing`, and only ever leads to a proposal.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from vaultdream.language import similarity, vocabulary
from vaultdream.language.words import stem

DENYING = re.compile(r"(?i)\b(?:instead of|rather than|no more|stop(?= \w+ing)|avoid|dont|nicht|kein\w*)\b")
RULED_OUT = re.compile(r"(?i)\b(\w++) (?:is|are) (?:(?:not|never|no longer) (?:used|allowed)|forbidden|banned)")
EMPTY = frozenset(
    map(
        stem,
        """we i me my our your us here ever just can should want prefer using user said let go going decided actually
        will ll re ve d m repo project all when""".split(),
    )
)
MOST = 0.75
FEW = 5


class Stance(NamedTuple):
    affirmed: frozenset[str]
    denied: frozenset[str]

    @property
    def about(self) -> frozenset[str]:
        return self.affirmed | self.denied


@lru_cache(maxsize=50_000)
def stance(text: str) -> Stance:
    text = re.sub(r"[!?]", ";", DENYING.sub(", not", RULED_OUT.sub(r"not \1", text.replace("`", ""))))
    tokens = similarity.said(text, vocabulary.ENGLISH).tokens
    content = [each for each in tokens if each.kind in ("word", "value") and each.text not in EMPTY]
    affirmed = frozenset(each.text for each in content if not each.negated)
    return Stance(affirmed, frozenset(each.text for each in content) - affirmed)


def agrees(said: Stance, noted: Stance) -> bool:
    """The note has most of what was said, with every number and on the same side."""
    same = (said.affirmed & noted.affirmed) | (said.denied & noted.denied)
    # "pnpm, not npm" is in a note that only says "pnpm".
    needed = said.about if said.denied & noted.about or not said.affirmed else said.affirmed
    return bool(same) and len(same) >= MOST * len(needed) and _numbers(needed) <= same and not opposition(said, noted)


def opposition(said: Stance, noted: Stance) -> float:
    """Zero, or the share of words that two statements have in common if one rules the other out."""
    shared = said.affirmed & noted.affirmed
    struck, lifted = said.denied & noted.affirmed, noted.denied & said.affirmed
    if struck and len(struck) >= MOST * len(said.denied):
        # One word alone proves little, unless something takes its place in a note about the same.
        is_replaced = bool(said.affirmed - noted.about) and (bool(shared) or len(noted.about) <= FEW)
        opposed = is_replaced or (
            len(struck) > 1 and not said.affirmed & noted.denied and len(noted.about) <= 3 * len(struck)
        )
    elif lifted and not said.denied:
        opposed = lifted == noted.denied and (len(lifted) > 1 or not noted.affirmed & said.about)
    else:
        old, new = _numbers(noted.affirmed), _numbers(said.affirmed)
        subject = noted.affirmed - old
        opposed = bool(old and new and not old & new) and len(shared) >= max(2, MOST * len(subject))
    return len(said.about & noted.about) / len(said.about | noted.about) if opposed else 0.0


def _numbers(found: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in found if any(map(str.isdigit, word)))
