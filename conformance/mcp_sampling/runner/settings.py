"""The settings of a run: its target, and what to test on it."""

from dataclasses import dataclass

from ..peers.target import Target
from ..protocol.messages import Role
from ..protocol.revisions import CURRENT, REVISIONS


@dataclass(frozen=True)
class Settings(Target):
    role: Role | None = None
    named_revisions: tuple[str, ...] = ()
    all_revisions: bool = False  # each that the target speaks, old or current
    transports: tuple[str, ...] = ()
    examples: int = 0
    seed: int = 0
    jobs: int = 1  # how many launches play at once
    narrowed: bool = False  # cases were picked, so none may come after the one that makes the target die late
    for_report: bool = False  # a report was asked for, so passed cases keep their evidence

    @property
    def revisions(self) -> tuple[str, ...]:
        """Those that the target is tried on."""
        return tuple(REVISIONS) if self.all_revisions else self.named_revisions or CURRENT

    @property
    def tries_older(self) -> bool:
        return any(name not in CURRENT for name in self.revisions)

    @property
    def follows_target(self) -> bool:
        """Whether an older revision is tested because the target offers it."""
        return not self.all_revisions and not self.named_revisions
