from viewer.browsing import chromium, firefox, page

__all__ = ["chromium", "firefox", "page"]
