from kit import R25
from mcp_sampling.judge import sdk_diff


def test_values_that_only_python_takes_for_equal_differ():
    [difference] = sdk_diff.between({"metadata": {"flag": True}}, {"metadata": {"flag": 1}}, R25)
    assert (difference.member, difference.detail) == (("metadata", "flag"), "true became 1")


def test_order_of_members_and_the_spelling_of_a_number_make_no_difference():
    assert not list(sdk_diff.between({"maxTokens": 1, "temperature": 1}, {"temperature": 1.0, "maxTokens": 1}, R25))
