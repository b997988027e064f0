"""What all the groups of a run share."""

from collections import defaultdict

from ..peers.launcher import Launcher
from ..protocol.messages import Lane, Obj
from .hung_launches import HungLaunches
from .settings import Settings
from .spare_launches import SpareLaunches
from .turns import Turns


class RunContext:
    def __init__(self, settings: Settings, launcher: Launcher) -> None:
        self.settings, self.launcher = settings, launcher
        self.turns = Turns(settings.jobs)
        self.spare_launches = SpareLaunches(launcher)
        self.hung_launches = HungLaunches(launcher.tasks)
        self.written_causes: set[str] = set()  # those that a written case has shown
        self.cases_played = 0
        # How full the transcripts of heavy cases were, added up.
        self.heavy_total: defaultdict[Lane, float] = defaultdict(float)
        # What a client declared, for each set of capabilities that it was asked for.
        self.declarations: defaultdict[Lane, dict[str, Obj]] = defaultdict(dict)
