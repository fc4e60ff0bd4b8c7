"""Paging through a search, past Flickr's cap on the results of one query."""

from dataclasses import dataclass

from tagsvm.data.flickr.photos import Page, Photo

RESULT_CAP = 4000  # later pages repeat earlier ones


@dataclass(frozen=True)
class Cursor:
    """The next request of a search. A fixed latest upload time keeps new photos from shifting the pages."""

    uploaded_by: int
    page: int = 1
    finished: bool = False

    def after(self, answer: Page, photos: list[Photo]) -> "Cursor":
        """The next page or, at the cap, a new query for the photos no newer than the last one seen."""
        dates = [photo.uploaded for photo in photos if photo.uploaded is not None]
        if (self.page + 1) * answer.size > RESULT_CAP and dates:
            # The last second is asked for again, as more photos may share it, unless it filled the query.
            return Cursor(min(dates[-1], self.uploaded_by - 1))
        return Cursor(self.uploaded_by, self.page + 1, finished=self.page >= answer.pages)
