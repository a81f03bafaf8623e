import os

from hypothesis import HealthCheck, settings

os.environ["COLUMNS"] = "100"  # commands wrap their text to the terminal

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# These take ten seconds or more. They start first, so that no core is left waiting at the end.
SLOW = (
    "test_each_example_question_has_the_answer_in_its_comment",
    "test_the_files_are_what_the_generator_writes",
    "test_commands_print_what_the_page_shows",
    "test_random_claims_under_every_pair_of_options",
    "test_javascript_passes_with_every_option",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.name.startswith(SLOW))
