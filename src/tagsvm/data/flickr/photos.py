"""What flickr.photos.search answers. Nothing in it is trusted."""

from typing import Annotated, Any
from urllib.parse import quote

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, ValidationError

EXTRAS = "tags,license,owner_name,date_upload,url_m,url_n,url_s"

# One line of printable text; joiners stay, as some scripts spell with them.
Text = Annotated[
    str,
    AfterValidator(
        lambda text: "".join(c for c in " ".join(text.split()) if c.isprintable() or c in "\u200c\u200d")
    ),
]


class Photo(BaseModel):
    """One search result. Its id becomes a file name."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_max_length=20_000, validate_by_name=True)

    id: str = Field(pattern=r"^[0-9]{1,20}$")
    owner: Text = Field(min_length=1)
    owner_name: Text = Field("", validation_alias="ownername")
    tags: Text = ""
    licence: int = Field(validation_alias="license")
    uploaded: int | None = Field(None, validation_alias="dateupload", ge=0, lt=2**40)
    address: Text = Field(validation_alias=AliasChoices("url_m", "url_n", "url_s"))

    @property
    def page(self) -> str:
        """The photo's page, to link to in a credit."""
        return f"https://www.flickr.com/photos/{quote(self.owner, safe='@')}/{self.id}"


class Page(BaseModel):
    """One page of results."""

    pages: int
    size: int = Field(validation_alias="perpage", gt=0)
    entries: list[Any] = Field(validation_alias="photo")

    def photos(self) -> list[Photo]:
        """The entries that are well-formed."""
        photos = []
        for entry in self.entries:
            try:
                photos.append(Photo.model_validate(entry))
            except ValidationError:
                continue
        return photos
