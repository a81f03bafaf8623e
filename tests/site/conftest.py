from viewer.browsing import browser, page

__all__ = ["browser", "page"]
