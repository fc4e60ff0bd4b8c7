"""Fetching the model of a computed feature."""

from tagsvm.data.pictures.catalogue import BACKBONE_PREFIX, SIGLIP2, model_files


def fetch_model(name: str) -> None:
    """Download a feature's model unless it is there, as for computers that have no internet."""
    if name == SIGLIP2:
        from tagsvm.data.pictures.siglip2 import model_folder

        model_folder()
    elif name.startswith(BACKBONE_PREFIX) and not model_files(name):
        from tagsvm.data.pictures.backbone import Backbone

        Backbone(name, threads=1).load()
