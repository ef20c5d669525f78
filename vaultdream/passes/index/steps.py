"""The steps of the index pass, from what costs the agent least to what costs it most.

Those that make the index smaller act only while it is over its target.
"""

from vaultdream.passes.index import headings, last_cuts, lessons, moves, reachability, renames, rule_pointers, signpost

STEPS = (
    renames.retarget,
    signpost.add,
    reachability.link_orphans,
    headings.repeated,
    moves.bulk,
    headings.empty,
    lessons.close_up,
    moves.bulk_beside_rules,
    moves.pointers_past_the_last_line,
    last_cuts.long_pointers,
    last_cuts.blank_lines,
    moves.pointers,
    lessons.stand_alone,
    moves.long_rules,
    moves.open_work,
    rule_pointers.move_oldest,
    last_cuts.rules_first,
    reachability.missing_targets,
    rule_pointers.report,
    last_cuts.report,
)
