"""The conversation that `init` holds. Nothing is written before the user, or --yes, has agreed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from vaultdream import settings
from vaultdream.agents import claude
from vaultdream.cli import dream_steps, init_report, join_steps, move_steps, prompts, terminal
from vaultdream.cli.commands import connect
from vaultdream.cli.prompts import paragraph, short
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError
from vaultdream.reflect.model_run import Limits
from vaultdream.setup import acceptance, joins, memory_folders, moves, offers, survey
from vaultdream.setup.steps import Changes
from vaultdream.setup.survey import Candidate
from vaultdream.storage.state import State, Target
from vaultdream.vault.folder import require_vault


@dataclass
class FirstRun:
    vault: Path | None
    memory: Path | None
    project: str | None
    mirror: bool
    stop_dream: bool
    use_claude: bool
    yes: bool
    dry_run: bool
    as_json: bool

    def __post_init__(self) -> None:
        self.state = State(settings.state_folder())
        self.vault, self.memory = (
            path and self.state.known_spelling(survey.typed_path(path)) for path in (self.vault, self.memory)
        )
        self.asks = prompts.has_terminal() and not (self.yes or self.dry_run or self.as_json)
        self.may_write = self.asks or (self.yes and not self.dry_run)
        self.is_first = not self.state.projects()
        self.is_narrowed = bool(self.memory or self.project is not None)

    def run(self) -> None:
        self._require_possible()
        self.moves = self._settle_moves()
        self.found = memory_folders.everything()
        vault = self._vault()
        self.joins = self._settle_joins(vault)
        with terminal.Progress() as progress:
            candidates = [survey.previewed(each, self.mirror, progress) for each in self._candidates(vault)]
        if self.is_narrowed and candidates and candidates[0].error:
            raise VaultdreamError(candidates[0].error)
        if not self.as_json and (candidates or not self._is_about_old_projects):
            init_report.show(self.state, vault, candidates)
        if self.asks:
            candidates = init_report.decided(candidates)
            is_decided = any(each.outcome in ("accepted", "declined") for each in candidates)
            is_carried = any(result.outcome == "carried" for result in self.moves) or any(self.joins.values())
            self.may_write = is_decided or is_carried or not candidates or self.stop_dream or self.use_claude
        elif self.may_write:
            candidates = [self._accepted_unasked(candidate) for candidate in candidates]
        if self.may_write:
            is_default = not (self.is_narrowed and self.state.default_vault())
            acceptance.start(self.state, vault if is_default else None)
        # The model reads a project before its first sync, so that no rule gets to a passage first.
        model = self._model(candidates)
        if self.may_write:
            candidates = self._carry_out(candidates)
        self._finish(vault, candidates, dream=self._dream(), model=model)

    def _require_possible(self) -> None:
        """Mistakes come to light before the first change."""
        offers.runner()
        if self.stop_dream:
            offers.stop_dream()
        if self.use_claude and not offers.has_claude():
            raise VaultdreamError("There is no `claude` on PATH. Nothing was changed. Install Claude Code first.")

    def _settle_moves(self) -> list[move_steps.Result]:
        """Moves come first, so that a project's new folder is not taken for a new project."""
        if self.mirror and self.is_narrowed:
            return []
        found = [
            move
            for move in moves.find(self.state, self.memory, self.project)
            if self.vault in (None, move.target.vault) and (move.places or not self.is_narrowed)
        ]
        results: list[move_steps.Result] = []
        for move in found:
            taken = {target.memory for target in self.state.projects().values()}
            free = move._replace(places=tuple(place for place in move.places if place.memory not in taken))
            results.append(move_steps.settle(free, self.asks, self.may_write, self.as_json))
        return results

    def _settle_joins(self, vault: Path) -> dict[joins.Offer, bool]:
        """Offer the vault's projects for the repositories here, and return whether each offer was taken."""
        taken: dict[joins.Offer, bool] = {}
        for offer in joins.find(self.state, vault, self.memory, self.project):
            joined = [earlier.target for earlier in taken if taken[earlier]]
            if not any(offer.target.project == old.project or offer.target.memory == old.memory for old in joined):
                taken[offer] = not self.as_json and join_steps.settle(offer, self.asks)
        return taken

    @property
    def _is_about_old_projects(self) -> bool:
        return bool(self.joins) or any(result.move.places and result.outcome != "declined" for result in self.moves)

    def _vault(self) -> Path:
        own = [
            each.vault
            for each in self.state.projects().values()
            if each.project == self.project or each.memory == self.memory
        ]
        own += [result.move.target.vault for result in self.moves if self.is_narrowed]
        vaults = [self.vault] if self.vault else own[:1] or survey.vaults(self.state)
        vault = (
            vaults[0] if len(vaults) == 1 else init_report.chosen_vault(vaults, prompts.has_terminal() and not self.yes)
        )
        require_vault(vault)
        return vault

    def _candidates(self, vault: Path) -> list[Candidate]:
        if self.is_narrowed:
            if self._is_about_old_projects:
                return []
            return [survey.one(self.state, self.found, vault, self.memory, self.project)]
        unsettled = (result.move for result in self.moves if result.outcome in ("found", "failed"))
        held = {place.memory for move in unsettled for place in move.places}
        held |= {offer.target.memory for offer in self.joins}
        new = [found for found in survey.undecided(self.state, self.found) if found.memory not in held]
        return survey.named(self.state, new, vault)

    def _accepted_unasked(self, candidate: Candidate) -> Candidate:
        """A clone can name any folder as its memory, so --yes does not cover such a folder."""
        if not candidate.report or not candidate.found.is_trusted:
            return candidate
        return candidate._replace(outcome="accepted")

    def _carry_out(self, candidates: list[Candidate]) -> list[Candidate]:
        """Results are shown at the end, when it is known whether the commands that they suggest need --project."""
        results: dict[int, Candidate] = {}
        for at, candidate in enumerate(candidates):
            if candidate.outcome == "declined":
                acceptance.decline(self.state, candidate.target.memory)
            elif candidate.outcome == "accepted":
                with terminal.Progress() as progress:
                    results[at] = acceptance.accept(self.state, candidate, progress)
        for result in () if self.as_json else results.values():
            init_report.show_result(result)
        return [results.get(at, candidate) for at, candidate in enumerate(candidates)]

    def _dream(self) -> dict[str, Any]:
        is_on, in_projects = offers.dream_is_on(self.found), offers.dreaming_projects(self.found)
        if is_on and not self.as_json:
            say()
            paragraph(init_report.DREAM)
        wanted = self.stop_dream or (is_on and self.asks and self.may_write and prompts.confirm("Turn it off?", False))
        if wanted and (step := offers.stop_dream()).rewrites:
            changes = Changes()
            if not self.as_json:
                connect.show(step)
            if self.may_write:
                changes.make(offers.stop_dream)
                is_on = False
            if not self.as_json:
                connect.show_backups(changes)
        elif is_on and not self.as_json:
            say("To turn it off: vaultdream init --stop-dream")
        for file in [] if self.as_json else in_projects:
            paragraph(
                f'! {short(file)} turns the dream on for its project. Set "{offers.DREAM}" to false there.', error=True
            )
        return {"on": is_on, "on_in": in_projects}

    def _model(self, candidates: list[Candidate]) -> dict[str, Any]:
        is_offered = offers.has_claude() and not offers.runner() and (self.is_first or not self.is_narrowed)
        if not (is_offered or self.use_claude):
            return {"runner": offers.runner(), "offer": None}
        joining = [each for each in candidates if each.outcome == "accepted" or (each.report and not self.may_write)]
        new = [each.target for each in joining if not each.mirror]
        backlog = offers.backlog(
            {target.project: target for target in (*self.state.projects().values(), *new)}.values()
        )
        if not self.as_json:
            say()
            paragraph(init_report.model_offer(backlog))
        may_ask = self.asks and self.may_write
        if self.may_write and (self.use_claude or (may_ask and prompts.confirm("Use Claude Code for this?", False))):
            offers.use_claude()
            if may_ask:
                self._preview_edits(new)
            then = 'Set runner = "claude". A backlog starts it in the background, and `vaultdream dream` does now.'
        else:
            then = "To turn it on: vaultdream init --use-claude"
        if not self.as_json:
            paragraph(then)
        return {"runner": offers.runner(), "offer": {"batches": backlog.batches, "tokens": backlog.tokens}}

    def _preview_edits(self, targets: list[Target]) -> None:
        """If the model cannot be reached, the projects are set up all the same."""
        try:
            for target in targets:
                dream_steps.show_cost(target, dream_steps.ask(target, Limits()))
            dream_steps.ask_for_consent(targets)
        except VaultdreamError as error:
            paragraph(f"! {error}", error=True)

    def _finish(self, vault: Path, candidates: list[Candidate], **offered: dict[str, Any]) -> None:
        if self.as_json:
            from vaultdream.cli.output.setup import FoundProject, Init, JoinableProject, MovedProject

            projects = [FoundProject.of(candidate) for candidate in candidates]
            head = {"dry_run": self.dry_run, "applied": self.may_write, "vault": vault, "projects": projects}
            old = {"moves": list(map(MovedProject.of, self.moves)), "joins": list(map(JoinableProject.of, self.joins))}
            terminal.print_json(Init.model_validate(head | offered | old))
        if not self.may_write:
            how = "without --dry-run" if self.dry_run else "in a terminal, or with --yes"
            paragraph("Nothing was changed." + f" To go ahead, run it again {how}." * (not self.asks), error=True)
        elif not self.as_json:
            self._next_steps()
        if any(each.error for each in candidates) or any(result.error for result in self.moves):
            raise click.exceptions.Exit(1)

    def _next_steps(self) -> None:
        say()
        say(("Settings: ", "dim"), short(settings.config_folder() / settings.FILE))
        if not self.state.projects() or claude.has_hooks():
            return
        uses_claude = claude.config_folder().is_dir()
        if (
            uses_claude
            and self.asks
            and prompts.confirm("Connect it to Claude Code? Each change is shown first.", True)
        ):
            say()
            click.get_current_context().invoke(connect.connect, parts=())
        else:
            how = "vaultdream connect" if uses_claude else "vaultdream connect service"
            paragraph(f"From now on `vaultdream sync` covers all your projects. To have it run by itself: {how}")
