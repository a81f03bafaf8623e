"""What a run tests. Start at ``catalogue``."""


def all_checks():  # type: ignore[no-untyped-def]
    """The former place of ``catalogue.all_checks``."""
    from khfs_verify.conformance.checks import catalogue

    return catalogue.all_checks()
