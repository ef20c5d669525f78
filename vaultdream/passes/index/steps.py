"""The steps of the index pass, from what costs the agent least to what costs it most.

Those that make the index smaller act only while it is over its target.
"""

from vaultdream.passes import renamed, signpost
from vaultdream.passes.index import headings, lessons, moving, reaching, rule_pointers, trimming

STEPS = (
    renamed.retarget,
    signpost.add,
    reaching.link_orphans,
    headings.repeated,
    moving.bulk,
    headings.empty,
    lessons.close_up,
    moving.bulk_beside_rules,
    moving.pointers_past_the_last_line,
    trimming.long_pointers,
    trimming.blank_lines,
    moving.pointers,
    lessons.stand_alone,
    moving.long_rules,
    moving.open_work,
    rule_pointers.move_oldest,
    trimming.rules_first,
    reaching.missing_targets,
    rule_pointers.report,
    trimming.report,
)
