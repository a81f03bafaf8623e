from viewer.browsing import browser, firefox, page

__all__ = ["browser", "firefox", "page"]
