import gc
import os

from hypothesis import HealthCheck, settings

os.environ["COLUMNS"] = "100"  # commands wrap their text to the terminal
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's threads only spin in the many short processes
gc.set_threshold(100_000)  # the collector would scan the tests' large heap again and again

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# These take the longest. They start first, so that no core is left waiting at the end.
SLOW = (
    "test_each_example_question_has_the_answer_in_its_comment",
    "test_a_book_from_its_verdicts_to_its_pages",
    "test_the_files_are_what_the_generator_writes",
    "test_commands_print_what_the_page_shows",
    "test_random_claims_under_every_pair_of_options",
    "test_javascript_passes_with_every_option",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.name.startswith(SLOW))
