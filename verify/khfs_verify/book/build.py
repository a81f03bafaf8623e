"""Making a book: the survey, its sources and the site, aside in a draft, and then into the folder.

So a run that fails or is stopped leaves an earlier book as it was.
"""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from warnings import catch_warnings

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from khfs_verify.book.cache import Cache
from khfs_verify.book.folder import CACHE, SOURCE, BookFolder
from khfs_verify.book.sources import sources
from khfs_verify.book.survey import Survey, survey
from khfs_verify.book.variant import Variant
from khfs_verify.book.verdicts import Limits
from khfs_verify.claims.claim_file import NamedClaim
from khfs_verify.runtime.errors import CheckFailed
from khfs_verify.runtime.files import write_file
from khfs_verify.runtime.signals import winding_up
from khfs_verify.runtime.workers import Progress, Workers

_MEGABYTES_KEPT = 220  # by an idle worker


class Order(NamedTuple):
    """What a book is to have. ``claims_text`` is the file that the ``claims`` are from."""

    variant: Variant
    claims: Sequence[NamedClaim]
    claims_text: str
    games: int
    limits: Limits


def make_book(order: Order, folder: BookFolder, jobs: int | None, progress: Progress) -> Survey:
    variant, claims, claims_text, games, limits = order
    with winding_up(), TemporaryDirectory(prefix="khfs-book-") as scratch:
        draft = Path(scratch, "book")
        folder.lend_cache(draft)
        with Workers(jobs, progress, megabytes_kept=_MEGABYTES_KEPT) as workers:
            found = survey(variant, claims, games, limits, workers, Cache(draft / CACHE))
        for name, text in sources(variant, found, claims_text, limits).items():
            write_file(draft / SOURCE / name, text)
        _run_sphinx(draft / SOURCE, draft, Path(scratch, "doctrees"), progress)
        folder.replace_with(draft)
    return found


def _run_sphinx(source: Path, site: Path, doctrees: Path, progress: Progress) -> None:
    warnings = StringIO()
    # What Sphinx deprecates in its extensions is nothing that a user could mend.
    quiet = catch_warnings(action="ignore", category=PendingDeprecationWarning)
    with quiet, patch_docutils(source), docutils_namespace():
        app = Sphinx(source, source, site, doctrees, "html", status=None, warning=warnings)
        app.connect("source-read", lambda _, page, __: progress(f"the page {page}.html"))
        app.build()
    if app.statuscode or warnings.getvalue():
        raise CheckFailed(f"Sphinx refuses the sources of the book:\n{warnings.getvalue()}")
