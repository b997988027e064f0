"""`python tests/targets MODULE.NAME [PORT]` runs one target."""

import importlib
import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).parent.parent)
module, name = sys.argv[1].split(".")
sys.exit(getattr(importlib.import_module(f"targets.{module}"), name).main(*sys.argv[2:]))
