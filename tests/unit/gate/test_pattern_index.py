from unittest import mock

from kit import V25
from mcp_sampling.gate import entries


def test_a_case_is_held_only_to_the_patterns_that_could_name_it():
    named = tuple(f"own/case-{number}" for number in range(1000))
    entry = entries.KnownCause(cause="drops:text", cases=(*named, "flow/*"), except_=("flow/answered@stdio",))
    with mock.patch.object(entries, "matches", wraps=entries.matches) as matches:
        covered = [entry.covers((case, V25, "stdio")) for case in ("own/case-999", "own/x", "flow/x", "flow/answered")]
    assert covered == [True, False, True, False]
    assert matches.call_count < 10
