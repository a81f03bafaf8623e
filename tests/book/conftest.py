from viewer.browsing import chromium, page

__all__ = ["chromium", "page"]
