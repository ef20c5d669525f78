"""What other machines have archived and decided since this one last read their chains."""

from collections.abc import Iterator, Sequence

from vaultdream.model import Cycle, Event
from vaultdream.notes.record import ENTRY_STATES, Record
from vaultdream.planner.machines.versions import Chains

DECISIONS = ("pruned", "returned", "declined", "rejected", "reflected", "unreflected", "workspace")


def read_so_far(cycles: Sequence[Cycle]) -> dict[str, int]:
    """Return the number of the last cycle of each other chain that these cycles have taken in."""
    return {event.id: int(event.lines[0]) for cycle in cycles for event in cycle.events if event.kind == "read"}


def read_events(others: Chains) -> list[Event]:
    return [Event("read", chain, (str(cycles[-1].number),)) for chain, cycles in sorted(others.items()) if cycles]


def is_complete(chains: Chains) -> bool:
    """Whether every cycle that any of the chains builds on is here."""
    have = {chain: cycles[-1].number for chain, cycles in chains.items() if cycles}
    return all(have.get(chain, 0) >= last for cycles in chains.values() for chain, last in read_so_far(cycles).items())


def unread(record: Record, others: Chains) -> list[Cycle]:
    """Return the cycles that are new to this machine, each after all those that its own machine knew of."""
    done, found = read_so_far(record.cycles), []
    for chain, cycles in others.items():
        known: dict[str, int] = {}
        for cycle in cycles:
            known |= read_so_far([cycle])
            if cycle.number > done.get(chain, 0):
                found.append((cycle.number + sum(known.values()), chain, cycle))
    return [cycle for _, _, cycle in sorted(found, key=lambda item: item[:2])]


def decisions(record: Record, cycles: Sequence[Cycle]) -> Iterator[Event]:
    """Yield the verdicts and returns that were made in these cycles. What a machine only took in is not passed on."""
    for event in (event for cycle in cycles if cycle.kind != "merge" for event in cycle.events):
        if event.kind in DECISIONS and not (event.kind in ENTRY_STATES and record.state(event.id) == "forgotten"):
            yield event


def events(chains: Chains, kind: str) -> list[Event]:
    return [event for _, cycles in sorted(chains.items()) for _, event in Record(tuple(cycles)).events(kind)]


def forgets(record: Record, others: Chains) -> tuple[Event, ...]:
    """Return what other machines have forgotten and this one has not."""
    return tuple(
        event
        for event in dict.fromkeys(events(others, "forgotten"))
        if record.state(event.id) != "forgotten" or not record.forgotten.issuperset(event.lines)
    )
