"""Find the tokens and keys that are known by their shape, wherever they stand."""

import re
from collections.abc import Iterator

from vaultdream.notes.secrets.values import Span

TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
      sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}+ | sk-(?=[a-zA-Z]{0,60}\d)[A-Za-z0-9]{20,}+
    | (?:gh[pousr]|github_pat)_\w{20,}+ | gl(?:pat|rt|dt|ptt)-[\w-]{16,}+
    | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
    | (?:xox[abeprs]|xapp)-[\w-]{10,}+ | [sr]k_(?:live|test)_\w{10,}+ | whsec_[\w+/=]{16,}+
    | (?:npm|hf|gsk|r8|sbp|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|ntn|sntry[su]|glsa|figd)_(?=[A-Za-z0-9]{20})\w++
    | pypi-[\w-]{40,}+ | (?:xai|pplx|tskey-\w{3,6}|PMAK)-[A-Za-z0-9]{20}[\w-]*+ | hv[sb]\.[\w-]{20,}+
    | SG\.[\w-]{16,}+\.[\w-]{16,}+ | dapi[0-9a-f]{32} | SK[0-9a-f]{32}\b | AGE-SECRET-KEY-1[A-Z0-9]{40,}+
    | (?:re|rnd|nfp|vercel|dckr_pat|sb_secret|pul|lsv2_[a-z]{2}|pcsk|ops|cfut|secret|key|tok|pat|sk|api)[_-]
      (?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{24}[\w-]*+
    | (?:ATATT|ATBB|AKCp|sq0(?:atp|csp)-|dp\.(?:st|pt|ct)\.|NRAK-|pscale_(?:pw|tkn)_|fo1_|fm2_|EAA[A-Z])
      (?=[\w.-]{0,40}\d)[\w.=+/-]{20,}+
    | \$(?:2[aby]|apr1|argon2(?:id|i|d)|[156y])\$[\w./$=,+]{20,}+
    | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+ | \d{8,10}:AA[\w-]{30,}+
    )""",
    re.X | re.A,
)
KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:[\s>]++|\\n|[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=\s*+-----END)|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*+)*+"
    r"(?:[^-]{0,8000}+-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)?"
)


def secrets(text: str) -> Iterator[Span]:
    return (match.span() for pattern in (KEY_BLOCK, TOKEN) for match in pattern.finditer(text))
