"""Harvesting a collection from Flickr: the optional first step of Figure 6."""
