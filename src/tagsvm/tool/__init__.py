"""The tool for one's own photos: rank, train, search and harvest, as `tagsvm` exports them."""
